package io.github.repeatguard.servlet.internal.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.body.PartScanner;
import io.github.repeatguard.http.internal.body.Spool;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.internal.key.Sha256;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A body that counts byte for byte. The container cannot parse a form that the filter has read, so
 * that is done here, when the handler asks and in the charset that it has set by then.
 */
final class PlainBody implements RequestBody {
  private static final int MAX_FIELDS = 10_000;

  private final HttpServletRequest request;
  private final Spool spool;
  private final long maxFormSize;
  private final Object content;
  private final boolean form;

  private PlainBody(
      HttpServletRequest request, Spool spool, long maxFormSize, Object content, boolean form) {
    this.request = request;
    this.spool = spool;
    this.maxFormSize = maxFormSize;
    this.content = content;
    this.form = form;
  }

  static RequestBody read(HttpServletRequest request, Limits limits, boolean form, long maxFormSize)
      throws IOException, ServletException {
    MessageDigest digest = Sha256.start();
    Spool spool = RequestBody.spool(request, limits, digest::update);
    if (spool.size() == 0 && form && hasFieldsBeyondQuery(request)) {
      // A filter in front, such as a CSRF check, may have had the container parse the body.
      return new PlainBody(request, spool, maxFormSize, request.getParameterMap(), false);
    } else if (spool.size() == 0 && request.getContentLengthLong() > 0) {
      throw RequestBody.usedUp();
    }
    return new PlainBody(request, spool, maxFormSize, digest.digest(), form);
  }

  private static boolean hasFieldsBeyondQuery(HttpServletRequest request) {
    String query = requireNonNullElse(request.getQueryString(), "");
    return request.getParameterMap().values().stream().mapToInt(values -> values.length).sum()
        > Stream.of(query.split("&")).filter(pair -> !pair.isEmpty()).count();
  }

  @Override
  public Object content() {
    return content;
  }

  @Override
  public InputStream open() {
    return spool.open();
  }

  @Override
  public Map<String, List<Field>> fields(Charset charset) throws IOException {
    return Container.of(request).parsesFormOf(request.getMethod()) ? parse(charset) : Map.of();
  }

  @Override
  public @Nullable String token() throws IOException {
    List<Field> values = parse(ISO_8859_1).get(PartScanner.TOKEN_FIELD);
    return values != null ? values.get(0).value() : request.getParameter(PartScanner.TOKEN_FIELD);
  }

  @Override
  public void close() {
    spool.close();
  }

  private Map<String, List<Field>> parse(Charset charset) throws IOException {
    Map<String, List<Field>> fields = new LinkedHashMap<>();
    if (!form || !spool.isReadable()) {
      return fields;
    } else if (spool.size() > maxFormSize) {
      throw tooLarge();
    }
    String text = new String(spool.open().readAllBytes(), ISO_8859_1);
    String[] pairs = text.split("&", MAX_FIELDS + 1);
    if (pairs.length > MAX_FIELDS) {
      throw tooLarge();
    }
    for (String pair : pairs) {
      if (!pair.isEmpty()) {
        String[] halves = pair.split("=", 2);
        String value = halves.length == 2 ? decode(halves[1], charset) : "";
        fields
            .computeIfAbsent(decode(halves[0], charset), name -> new ArrayList<>())
            .add(new Field(value, null));
      }
    }
    return fields;
  }

  /** Goes by way of bytes, since in Shift_JIS a browser escapes only half of some characters. */
  private static String decode(String escaped, Charset charset) {
    String bytes;
    try {
      bytes = URLDecoder.decode(escaped, ISO_8859_1);
    } catch (IllegalArgumentException strayPercentSign) {
      bytes = escaped;
    }
    return new String(bytes.getBytes(ISO_8859_1), charset);
  }

  private RefusedException tooLarge() {
    return new RefusedException(
        Problem.TOO_LARGE,
        "The form has over "
            + MAX_FIELDS
            + " fields, or is over RepeatGuardFilter's maxFormSize of "
            + maxFormSize
            + " bytes");
  }
}
