package io.github.repeatguard.http.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.internal.key.Sha256;
import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Works out an upload's {@link FormDataDigest} from its bytes as they arrive. */
public final class FormDataScanner extends BoundarySplitter {
  /** More than any parser allows a part's headers. Past it, they count as they came. */
  private static final int MAX_HEAD = 64 * 1024;

  private static final int END_OF_HEAD = 0x0d0a0d0a;

  private final FormDataDigest parts = new FormDataDigest();
  private final ByteArrayOutputStream head = new ByteArrayOutputStream();
  private int lastFourBytes;

  /** Null while a part's headers are being read. At first it takes what precedes all parts. */
  private @Nullable MessageDigest content = Sha256.start();

  private boolean inPart;

  public FormDataScanner(String boundary) {
    super(boundary);
  }

  /** Ends the scan. */
  public byte[] digest() {
    takeHeldBack();
    if (content != null && !inPart) {
      // There was no boundary. Such bodies are malformed, but they are not all one request.
      return content.digest();
    } else if (content != null || !head.toString(UTF_8).startsWith("--")) {
      atBoundary();
    }
    return parts.digest();
  }

  @Override
  void take(byte[] bytes, int offset, int length) {
    int at = offset;
    for (; content == null && at < offset + length; at++) {
      head.write(bytes[at]);
      lastFourBytes = (lastFourBytes << 8) | (bytes[at] & 0xff);
      if (lastFourBytes == END_OF_HEAD || head.size() == MAX_HEAD) {
        startPart();
      }
    }
    if (content != null) {
      content.update(bytes, at, offset + length - at);
    }
  }

  @Override
  void atBoundary() {
    if (inPart) {
      if (content == null) {
        startPart();
      }
      parts.endPart();
    }
    inPart = true;
    content = null;
    head.reset();
    lastFourBytes = 0;
  }

  private void startPart() {
    StringBuilder lines = new StringBuilder();
    for (String line : head.toString(UTF_8).split("\r\n", -1)) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        String name = line.substring(0, colon).strip().toLowerCase(Locale.ROOT);
        lines.append(FormDataDigest.line(name, line.substring(colon + 1).strip()));
      } else {
        lines.append(line.strip());
      }
    }
    content = parts.startPart(lines + "\r\n");
  }
}
