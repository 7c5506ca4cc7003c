package io.github.repeatguard.http.internal.body;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.internal.request.HeaderValues;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Content-Type} says about how a body counts in a key.
 *
 * @param boundary null unless the body is multipart, and so counts by its parts
 */
public record BodyType(String mediaType, @Nullable String boundary) {
  public static BodyType of(@Nullable String contentType) {
    String header = requireNonNullElse(contentType, "");
    String type = HeaderValues.before(';', header).toLowerCase(Locale.ROOT);
    String boundary =
        type.startsWith("multipart/") ? HeaderValues.parameter(header, "boundary") : null;
    return new BodyType(type, boundary == null || boundary.isEmpty() ? null : boundary);
  }

  public boolean isUrlEncoded() {
    return mediaType.equals("application/x-www-form-urlencoded");
  }

  public boolean isFormData() {
    return boundary != null && mediaType.equals("multipart/form-data");
  }
}
