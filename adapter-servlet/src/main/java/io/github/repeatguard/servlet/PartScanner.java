package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Digests a multipart body less its boundaries as it arrives, and spots the form token in it. */
final class PartScanner implements Spool.Observer {
  private static final int MAX_TOKEN_PART = 512;
  private static final String END_OF_HEAD = "\r\n\r\n";

  private final byte[] delimiter;
  private final MessageDigest all = Payload.sha256();
  private final MessageDigest part = Payload.sha256();
  private final ByteArrayOutputStream startOfPart = new ByteArrayOutputStream(MAX_TOKEN_PART);

  /** How much of a delimiter has just gone by. The first one needs no line break before it. */
  private int matched = 2;

  private long parts;
  private boolean beganAtBoundary;
  private @Nullable String token;

  PartScanner(String boundary) {
    this.delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
  }

  @Override
  public void update(byte[] bytes, int offset, int length) {
    int pending = offset;
    for (int i = offset; i < offset + length; i++) {
      // A delimiter has a carriage return only at its start, so no match begins inside another.
      if (matched > 0 && bytes[i] != delimiter[matched]) {
        take(delimiter, 0, matched);
        matched = 0;
      }
      if (bytes[i] == delimiter[matched]) {
        take(bytes, pending, i - pending);
        pending = i + 1;
        if (++matched == delimiter.length) {
          matched = 0;
          endPart();
        }
      }
    }
    take(bytes, pending, offset + length - pending);
  }

  boolean beganAtBoundary() {
    return beganAtBoundary;
  }

  @Nullable String token() {
    return token;
  }

  /** Ends the scan. */
  byte[] digest() {
    take(delimiter, 0, matched);
    return all.digest(part.digest());
  }

  private void take(byte[] bytes, int offset, int length) {
    if (length > 0) {
      part.update(bytes, offset, length);
      startOfPart.write(bytes, offset, Math.min(length, MAX_TOKEN_PART - startOfPart.size()));
    }
  }

  private void endPart() {
    all.update(part.digest());
    String text = startOfPart.toString(ISO_8859_1);
    startOfPart.reset();
    if (parts++ == 0) {
      beganAtBoundary = text.isBlank();
    }
    int end = text.indexOf(END_OF_HEAD);
    if (token == null && end >= 0) {
      String head = text.substring(0, end).replace('\r', ';');
      if (Modes.TOKEN_FIELD.equals(HeaderValues.parameter(head, "name"))) {
        token = text.substring(end + END_OF_HEAD.length());
      }
    }
  }
}
