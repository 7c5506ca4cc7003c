package io.github.repeatguard.servlet.internal.body;

import io.github.repeatguard.http.internal.body.BodyType;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.body.Spool;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's body, which the filter has read to the end and the handler reads again. */
public interface RequestBody extends AutoCloseable {
  /**
   * A form field's value.
   *
   * @param replaces the same field as the container decoded it, if it did
   */
  record Field(String value, @Nullable String replaces) {}

  static RequestBody read(HttpServletRequest request, Limits limits, long maxFormSize)
      throws IOException, ServletException {
    limits.checkBody(request.getContentLengthLong());
    BodyType type = BodyType.of(request.getContentType());
    String boundary = type.boundary();
    if (boundary == null) {
      return PlainBody.read(request, limits, type.isUrlEncoded(), maxFormSize);
    }
    return type.isFormData()
        ? ParsedMultipart.read(request, limits, boundary)
        : UnparsedMultipart.read(request, limits, boundary, null);
  }

  /** Reads the body as it comes. */
  static Spool spool(HttpServletRequest request, Limits limits, Spool.Observer observer)
      throws IOException {
    Object temporary = request.getServletContext().getAttribute(ServletContext.TEMPDIR);
    Path directory = temporary instanceof File own ? own.toPath() : null;
    return new Spool(request.getContentLengthLong(), limits, directory, observer)
        .fill(request.getInputStream());
  }

  static ServletException usedUp() {
    return new ServletException(
        "A filter in front of RepeatGuardFilter has used up the request's body, so requests"
            + " cannot be told apart. Put RepeatGuardFilter before it, or exclude the path.");
  }

  /** Returns a part of a key, which is equal for equal bodies. */
  Object content();

  /** Returns the body from its start. */
  InputStream open() throws IOException;

  /** Returns the fields that the container cannot give, or cannot give in this charset. */
  default Map<String, List<Field>> fields(Charset charset) throws IOException {
    return Map.of();
  }

  /** Returns the form token in the body, without fixing the charset of its fields. */
  @Nullable String token() throws IOException;

  /** Throws what the container threw when it was asked for the parts. */
  default void checkParts() throws IOException, ServletException {}

  /** Frees what is on disk. It may be called twice. */
  @Override
  void close();
}
