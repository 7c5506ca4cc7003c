package io.github.repeatguard.http.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.internal.key.Sha256;
import java.security.MessageDigest;

/**
 * The digest of an upload's parts. It is the same whether a container has parsed them or they are
 * {@linkplain FormDataScanner scanned} from the body, so both filters give an upload one key.
 */
public final class FormDataDigest {
  private final MessageDigest all = Sha256.start();
  private final MessageDigest part = Sha256.start();

  /** Returns a part's header as a line. Containers differ in the case that they give its name. */
  public static String line(String name, String value) {
    char[] letters = name.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (i == 0 || letters[i - 1] == '-') {
        letters[i] = Character.toUpperCase(letters[i]);
      }
    }
    return new String(letters) + ": " + value + "\r\n";
  }

  /**
   * Starts a part, and returns the digest that takes its content.
   *
   * @param head its {@linkplain #line lines} and the empty one after them
   */
  public MessageDigest startPart(String head) {
    part.update(head.getBytes(UTF_8));
    return part;
  }

  public void endPart() {
    all.update(part.digest());
  }

  public byte[] digest() {
    return all.digest();
  }
}
