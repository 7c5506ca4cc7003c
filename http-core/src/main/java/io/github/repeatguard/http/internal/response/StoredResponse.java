package io.github.repeatguard.http.internal.response;

import io.github.repeatguard.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A response as a repeat gets it. The store keeps its bytes for a day or more, so they start with a
 * version.
 *
 * @param body a view that nothing changes
 */
public record StoredResponse(Head head, ByteBuffer body) {
  /** Only ever used to store through {@link Codec#ownedBy}. */
  public static final Codec<StoredResponse> UNOWNED =
      Codec.of(StoredResponse::encode, StoredResponse::decode);

  /** Is {@code true} on a replay. */
  public static final String REPLAYED_HEADER = "Idempotent-Replayed";

  private static final byte VERSION = 1;
  private static final Set<String> NEVER_REPLAYED =
      Set.of(
          "set-cookie",
          "set-cookie2",
          "x-form-token",
          "content-type",
          "content-length",
          "date",
          "connection",
          "keep-alive",
          "transfer-encoding",
          "trailer",
          "upgrade");

  /**
   * All but the body.
   *
   * @param redirect where {@code sendRedirect} pointed, which a container may spell its own way
   */
  public record Head(
      int status, String contentType, String redirect, Map<String, List<String>> headers) {}

  /** Returns whether a header that the handler set goes into {@link Head#headers}. */
  public static boolean keeps(String header) {
    return !NEVER_REPLAYED.contains(header.toLowerCase(Locale.ROOT));
  }

  private byte[] encode() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(VERSION);
    out.writeInt(head.status);
    out.writeUTF(head.contentType);
    out.writeUTF(head.redirect);
    for (Map.Entry<String, List<String>> header : head.headers.entrySet()) {
      for (String value : header.getValue()) {
        out.writeBoolean(true);
        out.writeUTF(header.getKey());
        out.writeUTF(value);
      }
    }
    out.writeBoolean(false);
    ByteBuffer all = ByteBuffer.allocate(bytes.size() + body.remaining());
    return all.put(bytes.toByteArray()).put(body.duplicate()).array();
  }

  private static StoredResponse decode(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readByte() != VERSION) {
      throw new IOException("The response was stored by another version of RepeatGuard");
    }
    Head head = new Head(in.readInt(), in.readUTF(), in.readUTF(), new LinkedHashMap<>());
    while (in.readBoolean()) {
      head.headers.computeIfAbsent(in.readUTF(), name -> new ArrayList<>()).add(in.readUTF());
    }
    int size = in.available();
    return new StoredResponse(head, ByteBuffer.wrap(bytes, bytes.length - size, size));
  }
}
