package io.github.repeatguard.servlet;

import io.github.repeatguard.Codec;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A response as a repeat gets it. The store keeps its bytes for a day or more, so they start with a
 * version.
 *
 * @param body a view that nothing changes
 */
record StoredResponse(Head head, ByteBuffer body) {
  /** Only ever used to store through {@link Codec#ownedBy}. */
  static final Codec<StoredResponse> UNOWNED =
      Codec.of(StoredResponse::encode, StoredResponse::decode);

  private static final byte VERSION = 1;

  /**
   * All but the body.
   *
   * @param redirect where {@code sendRedirect} pointed, which a container may spell its own way
   */
  record Head(int status, String contentType, String redirect, Map<String, List<String>> headers) {}

  void replay(HttpServletResponse response) throws IOException {
    response.setStatus(head.status);
    head.headers.forEach(
        (name, values) -> {
          response.setHeader(name, values.get(0));
          values.subList(1, values.size()).forEach(value -> response.addHeader(name, value));
        });
    response.setHeader("Idempotent-Replayed", "true");
    if (!head.contentType.isEmpty()) {
      response.setContentType(head.contentType);
    }
    if (!head.redirect.isEmpty()) {
      response.sendRedirect(head.redirect);
    } else if (body.hasRemaining()) {
      response.setContentLength(body.remaining());
      Channels.newChannel(response.getOutputStream()).write(body.duplicate());
    }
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
      throw new IOException("The response was stored by another version of RepeatGuardFilter");
    }
    Head head = new Head(in.readInt(), in.readUTF(), in.readUTF(), new LinkedHashMap<>());
    while (in.readBoolean()) {
      head.headers.computeIfAbsent(in.readUTF(), name -> new ArrayList<>()).add(in.readUTF());
    }
    int size = in.available();
    return new StoredResponse(head, ByteBuffer.wrap(bytes, bytes.length - size, size));
  }
}
