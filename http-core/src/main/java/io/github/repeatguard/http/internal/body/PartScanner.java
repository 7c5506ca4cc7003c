package io.github.repeatguard.http.internal.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.repeatguard.http.internal.request.HeaderValues;
import io.github.repeatguard.internal.key.Sha256;
import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Digests a multipart body less its boundaries as it arrives, and spots the form token in it. */
public final class PartScanner extends BoundarySplitter {
  public static final String TOKEN_FIELD = "_formToken";

  private static final int MAX_TOKEN_PART = 512;
  private static final String END_OF_HEAD = "\r\n\r\n";

  private final MessageDigest all = Sha256.start();
  private final MessageDigest part = Sha256.start();
  private final ByteArrayOutputStream startOfPart = new ByteArrayOutputStream(MAX_TOKEN_PART);
  private long parts;
  private boolean beganAtBoundary;
  private @Nullable String token;

  public PartScanner(String boundary) {
    super(boundary);
  }

  public boolean beganAtBoundary() {
    return beganAtBoundary;
  }

  public @Nullable String token() {
    return token;
  }

  /** Ends the scan. */
  public byte[] digest() {
    takeHeldBack();
    return all.digest(part.digest());
  }

  @Override
  void take(byte[] bytes, int offset, int length) {
    if (length > 0) {
      part.update(bytes, offset, length);
      startOfPart.write(bytes, offset, Math.min(length, MAX_TOKEN_PART - startOfPart.size()));
    }
  }

  @Override
  void atBoundary() {
    all.update(part.digest());
    String text = startOfPart.toString(ISO_8859_1);
    startOfPart.reset();
    if (parts++ == 0) {
      beganAtBoundary = text.isBlank();
    }
    int end = text.indexOf(END_OF_HEAD);
    if (token == null && end >= 0) {
      String head = text.substring(0, end).replace('\r', ';');
      if (TOKEN_FIELD.equals(HeaderValues.parameter(head, "name"))) {
        token = text.substring(end + END_OF_HEAD.length());
      }
    }
  }
}
