package io.github.repeatguard.servlet.internal.exchange;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.servlet.internal.body.Container;
import io.github.repeatguard.servlet.internal.body.RequestBody;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The request as it would be had the filter not read its body. */
final class BufferedRequest extends HttpServletRequestWrapper {
  private final RequestBody body;

  /** Null for a view in which no handler runs under the claim. */
  private final @Nullable AsyncWatch async;

  // Like the container's own request, this is used by one thread at a time.
  private @Nullable String encoding;
  private @Nullable Map<String, List<RequestBody.Field>> fields;
  private @Nullable BodyStream stream;
  private @Nullable BufferedReader reader;

  BufferedRequest(HttpServletRequest request, RequestBody body, @Nullable AsyncWatch async) {
    super(request);
    this.body = body;
    this.async = async;
  }

  /** Returns the request for an error page, which the container dispatches without wrappers. */
  BufferedRequest over(HttpServletRequest bare) {
    BufferedRequest view = new BufferedRequest(bare, body, null);
    view.encoding = encoding;
    view.fields = fields;
    return view;
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return encoding != null ? encoding : super.getCharacterEncoding();
  }

  /** A container may ignore this once its own stream has been read. */
  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
    if (reader == null) {
      if (name != null) {
        var unused = charset(name);
      }
      super.setCharacterEncoding(name);
      encoding = name;
    }
  }

  @Override
  public void setCharacterEncoding(@Nullable Charset charset) {
    if (reader == null) {
      super.setCharacterEncoding(charset);
      encoding = charset == null ? null : charset.name();
    }
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (reader != null) {
      throw new IllegalStateException("getReader() has already been called for this request");
    } else if (stream == null) {
      stream = new BodyStream(body.open(), this, async);
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (stream != null) {
      throw new IllegalStateException("getInputStream() has already been called for this request");
    } else if (reader == null) {
      Charset charset = charset(requireNonNullElse(getCharacterEncoding(), "ISO-8859-1"));
      reader = new BufferedReader(new InputStreamReader(body.open(), charset));
    }
    return reader;
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    body.checkParts();
    return super.getParts();
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    body.checkParts();
    return super.getPart(name);
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null || values.length == 0 ? null : values[0];
  }

  /** The container's values are asked for each time, since a forward adds to them. */
  @Override
  public String @Nullable [] getParameterValues(String name) {
    String[] given = super.getParameterValues(name);
    List<RequestBody.Field> own = fields().get(name);
    if (own == null) {
      return given;
    }
    List<String> values = new ArrayList<>(given == null ? List.of() : Arrays.asList(given));
    for (RequestBody.Field field : own) {
      if (field.replaces() == null || values.remove(field.replaces())) {
        values.add(field.value());
      }
    }
    return values.toArray(String[]::new);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    Map<String, String[]> all = new LinkedHashMap<>(super.getParameterMap());
    for (String name : fields().keySet()) {
      all.put(name, getParameterValues(name));
    }
    return Collections.unmodifiableMap(all);
  }

  @Override
  public AsyncContext startAsync() {
    return async == null ? super.startAsync() : startAsync(this, async.response());
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
    AsyncContext context = super.startAsync(request, response);
    return async == null ? context : async.watch(context);
  }

  @Override
  public AsyncContext getAsyncContext() {
    AsyncContext context = super.getAsyncContext();
    return async == null ? context : async.viewOf(context);
  }

  private Map<String, List<RequestBody.Field>> fields() {
    if (fields == null) {
      try {
        // A body that the handler has taken as a stream gives no fields, in any container.
        fields =
            stream != null || reader != null
                ? Map.of()
                : body.fields(Container.of(this).formCharset(getCharacterEncoding()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return fields;
  }

  private static Charset charset(String name) throws UnsupportedEncodingException {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new UnsupportedEncodingException("The request's charset is not one that this JVM has");
    }
  }
}
