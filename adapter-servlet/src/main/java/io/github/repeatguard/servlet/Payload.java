package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's body, which the filter has read to the end and the handler reads again. */
interface Payload extends AutoCloseable {
  /**
   * A form field's value.
   *
   * @param stale the container's own decoding of it, if it has one, which this takes the place of
   */
  record Field(String value, @Nullable String stale) {}

  static Payload read(HttpServletRequest request, Limits limits)
      throws IOException, ServletException {
    limits.checkBody(request.getContentLengthLong());
    String type = HeaderValues.before(';', requireNonNullElse(request.getContentType(), ""));
    if (type.regionMatches(true, 0, "multipart/", 0, "multipart/".length())) {
      return Uploads.read(request, limits, type.equalsIgnoreCase("multipart/form-data"));
    }
    return PlainPayload.read(
        request, limits, type.equalsIgnoreCase("application/x-www-form-urlencoded"));
  }

  static ServletException usedUp() {
    return new ServletException(
        "A filter in front of RepeatGuardFilter has used up the request's body, so requests"
            + " cannot be told apart. Put RepeatGuardFilter before it, or exclude the path.");
  }

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }

  /** Returns a part of a key, which is equal for equal bodies. */
  Object content();

  /** Returns the body from its start. It ends the use of any earlier stream. */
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
