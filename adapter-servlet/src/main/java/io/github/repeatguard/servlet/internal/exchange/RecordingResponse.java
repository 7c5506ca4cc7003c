package io.github.repeatguard.servlet.internal.exchange;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.servlet.internal.body.Container;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Notes what the handler sends, and settles the key just before the client can have all of it: a
 * client that retries at once then meets the result, and not a request in progress.
 *
 * <p>Only headers that are set through this wrapper are the handler's. The filters in front and the
 * container set theirs again for a replay, such as the encoding of a body that they compress.
 */
final class RecordingResponse extends HttpServletResponseWrapper {
  final ResponseOutput output;
  final Container container;
  private final HttpServletRequest request;
  private final Exchange exchange;

  // Like the container's own response, this is written by one thread at a time.
  private final Set<String> headerNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable Locale locale;
  private long declaredLength = -1;
  private String redirect = "";
  private boolean open = true;
  private @Nullable ServletOutputStream realStream;
  private @Nullable ServletOutputStream stream;
  private @Nullable PrintWriter realWriter;
  private @Nullable PrintWriter writer;

  private volatile boolean bypassed;
  private volatile StoredResponse.@Nullable Head frozen;

  RecordingResponse(
      HttpServletRequest request, HttpServletResponse response, boolean wanted, Exchange exchange) {
    super(response);
    this.request = request;
    this.container = Container.of(request);
    this.exchange = exchange;
    this.output = new ResponseOutput(this, wanted);
  }

  int status() {
    StoredResponse.Head head = frozen;
    return head != null ? head.status() : getStatus();
  }

  /** Returns the response for repeats, or null if this is not all of it. */
  @Nullable StoredResponse toStored() {
    boolean partial = bypassed || (output.isCutShort() && declaredLength < 0);
    ByteBuffer body = partial ? null : output.recording.body(declaredLength);
    StoredResponse.Head head = frozen;
    return body == null ? null : new StoredResponse(head != null ? head : head(), body);
  }

  /** Notes that some of the response is written past this wrapper. */
  void bypass() {
    bypassed = true;
  }

  /** After a hang-up the container may recycle the response while the handler is still writing. */
  void freezeHead() {
    frozen = head();
  }

  boolean hasOutput() {
    return stream != null || writer != null || declaredLength >= 0;
  }

  boolean isOpen() {
    return open;
  }

  void beforeWrite() {
    if (isFull()
        && (container.sendsFinishedResponseAtOnce()
            || output.hasHungUp()
            || declaredLength >= getBufferSize())) {
      end();
    }
  }

  void beforeFlush() {
    if (isFull()) {
      end();
    }
  }

  /** A forward empties the buffer, and Jetty does that behind any wrapper's back. */
  void beforeForward() {
    if (!isCommitted()) {
      output.recording.clear();
      writer = null;
    }
  }

  /** The container drops what is written after a forward has returned. */
  void afterForward() {
    open = false;
  }

  void end() {
    open = false;
    exchange.settle();
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream real = super.getOutputStream();
    if (stream == null || !real.equals(realStream)) {
      realStream = real;
      stream = output.streamTo(real);
    }
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    PrintWriter real = super.getWriter();
    if (writer == null || !real.equals(realWriter)) {
      realWriter = real;
      writer = output.writerTo(real, getCharacterEncoding());
    }
    return writer;
  }

  @Override
  public void flushBuffer() throws IOException {
    output.flush();
  }

  @Override
  public void resetBuffer() {
    super.resetBuffer();
    output.recording.clear();
  }

  @Override
  public void reset() {
    super.reset();
    if (exchange.isIncluding()) {
      return;
    }
    output.recording.clear();
    headerNames.clear();
    locale = null;
    declaredLength = -1;
    writer = null;
    NextToken.offer(request, this);
  }

  @Override
  public void sendError(int status) throws IOException {
    super.sendError(status);
    bypass();
  }

  @Override
  public void sendError(int status, String message) throws IOException {
    super.sendError(status, message);
    bypass();
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    beforeRedirect(location, SC_FOUND, true);
    output.send(() -> super.sendRedirect(location));
  }

  // Only a Servlet 6.1 container has the next three methods, and only there are they called.

  @Override
  public void sendRedirect(String location, int status) throws IOException {
    sendRedirect(location, status, true);
  }

  @Override
  public void sendRedirect(String location, boolean clearBuffer) throws IOException {
    sendRedirect(location, SC_FOUND, clearBuffer);
  }

  @Override
  public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
    beforeRedirect(location, status, clearBuffer);
    output.send(() -> super.sendRedirect(location, status, clearBuffer));
  }

  @Override
  public void setLocale(Locale locale) {
    super.setLocale(locale);
    if (!isHeadFixed()) {
      this.locale = locale;
    }
  }

  @Override
  public void setContentLength(int length) {
    setContentLengthLong(length);
  }

  @Override
  public void setContentLengthLong(long length) {
    declareLength(length);
    super.setContentLengthLong(length);
  }

  @Override
  public void setHeader(String name, String value) {
    noteHeader(name, value);
    super.setHeader(name, value);
  }

  @Override
  public void addHeader(String name, String value) {
    noteHeader(name, value);
    super.addHeader(name, value);
  }

  @Override
  public void setIntHeader(String name, int value) {
    setHeader(name, Integer.toString(value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    addHeader(name, Integer.toString(value));
  }

  @Override
  public void setDateHeader(String name, long date) {
    noteHeader(name, null);
    super.setDateHeader(name, date);
  }

  @Override
  public void addDateHeader(String name, long date) {
    noteHeader(name, null);
    super.addDateHeader(name, date);
  }

  private boolean isFull() {
    return declaredLength >= 0 && output.recording.size() >= declaredLength;
  }

  /** Tomcat ignores an included servlet's headers underneath this wrapper, not in front of it. */
  private boolean isHeadFixed() {
    return isCommitted() || exchange.isIncluding();
  }

  private void declareLength(long length) {
    if (!isHeadFixed()) {
      declaredLength = length;
      if (length > 0) {
        beforeWrite();
      }
    }
  }

  private void noteHeader(@Nullable String name, @Nullable String value) {
    if (name == null || isHeadFixed()) {
      return;
    } else if (StoredResponse.keeps(name)) {
      headerNames.add(name);
    } else if (name.equalsIgnoreCase("Content-Length")) {
      try {
        declareLength(value == null ? -1 : Long.parseLong(value.strip()));
      } catch (NumberFormatException e) {
        bypass();
      }
    }
  }

  private void beforeRedirect(@Nullable String location, int status, boolean clearBuffer) {
    if (location == null || isHeadFixed()) {
      return;
    }
    if (clearBuffer) {
      resetBuffer();
      declaredLength = -1;
      redirect = status == SC_FOUND ? location : "";
    }
    setStatus(status);
    setHeader("Location", location);
    open = false;
    if (container.sendsFinishedResponseAtOnce()) {
      end();
    }
  }

  private StoredResponse.Head head() {
    Map<String, List<String>> headers = new LinkedHashMap<>();
    if (locale != null) {
      headers.put("Content-Language", List.of(locale.toLanguageTag()));
    }
    for (String name : headerNames) {
      headers.put(name, List.copyOf(getHeaders(name)));
    }
    String type = requireNonNullElse(getContentType(), "");
    return new StoredResponse.Head(getStatus(), type, redirect, headers);
  }
}
