package io.github.repeatguard.http.internal.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Cuts a multipart body at its boundaries as it arrives. */
abstract class BoundarySplitter implements Spool.Observer {
  private final byte[] delimiter;

  /** How much of a delimiter has just gone by. The first one needs no line break before it. */
  private int matched = 2;

  BoundarySplitter(String boundary) {
    this.delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
  }

  /** Takes the next bytes of what lies between two boundaries. There may be none. */
  abstract void take(byte[] bytes, int offset, int length);

  abstract void atBoundary();

  @Override
  public final void update(byte[] bytes, int offset, int length) {
    int pending = offset;
    for (int i = offset; i < offset + length; i++) {
      // A delimiter has a carriage return only at its start, so no match begins inside another.
      if (matched > 0 && bytes[i] != delimiter[matched]) {
        takeHeldBack();
      }
      if (bytes[i] == delimiter[matched]) {
        take(bytes, pending, i - pending);
        pending = i + 1;
        if (++matched == delimiter.length) {
          matched = 0;
          atBoundary();
        }
      }
    }
    take(bytes, pending, offset + length - pending);
  }

  /** Passes on the bytes that looked like the start of a delimiter. */
  final void takeHeldBack() {
    take(delimiter, 0, matched);
    matched = 0;
  }
}
