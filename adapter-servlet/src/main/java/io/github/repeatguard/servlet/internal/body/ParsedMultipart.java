package io.github.repeatguard.servlet.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.http.internal.body.FormDataDigest;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.body.PartScanner;
import io.github.repeatguard.internal.event.Log;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A multipart body that the container has parsed, so that the servlet's own limits and upload
 * folder apply. The container keeps the parts and removes them.
 */
final class ParsedMultipart implements RequestBody {

  private final HttpServletRequest request;
  private final List<Part> parts;
  private final String boundary;
  private final Charset parsedAs;
  private final byte[] content;

  /** The part that a handler's stream is reading. */
  private volatile InputStream reading = InputStream.nullInputStream();

  private ParsedMultipart(HttpServletRequest request, Collection<Part> parts, String boundary)
      throws IOException {
    this.request = request;
    this.parts = List.copyOf(parts);
    this.boundary = boundary;
    this.parsedAs = Container.of(request).formCharset(request.getCharacterEncoding());
    FormDataDigest digest = new FormDataDigest();
    for (Part part : parts) {
      MessageDigest one = digest.startPart(headOf(part));
      try (InputStream in = part.getInputStream()) {
        in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), one));
      }
      digest.endPart();
    }
    this.content = digest.digest();
  }

  static RequestBody read(HttpServletRequest request, Limits limits, String boundary)
      throws IOException, ServletException {
    Collection<Part> parts;
    try {
      parts = request.getParts();
    } catch (IOException | ServletException | RuntimeException e) {
      // The servlet takes no parts, or not these. What follows from that is up to its handler.
      return UnparsedMultipart.read(request, limits, boundary, e);
    }
    // A form with no fields is its closing boundary alone.
    if (parts.isEmpty() && request.getContentLengthLong() > 2L * (boundary.length() + 8)) {
      throw RequestBody.usedUp();
    }
    limits.checkBody(parts.stream().mapToLong(Part::getSize).sum());
    return new ParsedMultipart(request, parts, boundary);
  }

  @Override
  public Object content() {
    return content;
  }

  /** Puts the body together again, for a handler that parses it by itself. */
  @Override
  @SuppressWarnings("JdkObsolete") // only an Enumeration lets the JDK open one part at a time
  public InputStream open() {
    Iterator<Part> rest = parts.iterator();
    InputStream all =
        new SequenceInputStream(
            new Enumeration<InputStream>() {
              @Override
              public boolean hasMoreElements() {
                return rest.hasNext();
              }

              @Override
              public InputStream nextElement() {
                return framed(rest.next());
              }
            });
    return new SequenceInputStream(all, text("--" + boundary + "--\r\n"));
  }

  @Override
  public Map<String, List<Field>> fields(Charset charset) throws IOException {
    Map<String, List<Field>> fields = new LinkedHashMap<>();
    for (Part part : parts) {
      // The container's limits on fields have passed for any that it gives as a parameter.
      if (part.getSubmittedFileName() == null && request.getParameter(part.getName()) != null) {
        try (InputStream in = part.getInputStream()) {
          byte[] bytes = in.readAllBytes();
          fields
              .computeIfAbsent(part.getName(), name -> new ArrayList<>())
              .add(new Field(new String(bytes, charset), new String(bytes, parsedAs)));
        }
      }
    }
    return fields;
  }

  @Override
  public @Nullable String token() {
    return request.getParameter(PartScanner.TOKEN_FIELD);
  }

  @Override
  public void close() {
    try {
      reading.close();
    } catch (IOException e) {
      Log.warn("Could not close a part of an upload", e);
    }
  }

  private InputStream framed(Part part) {
    try {
      reading = part.getInputStream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    InputStream head = text("--" + boundary + "\r\n" + headOf(part));
    return new SequenceInputStream(Collections.enumeration(List.of(head, reading, text("\r\n"))));
  }

  private static String headOf(Part part) {
    StringBuilder head = new StringBuilder();
    for (String name : part.getHeaderNames()) {
      for (String value : part.getHeaders(name)) {
        head.append(FormDataDigest.line(name, value));
      }
    }
    return head.append("\r\n").toString();
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }
}
