package io.github.repeatguard.servlet.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.servlet.internal.body.Container;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import org.jspecify.annotations.Nullable;

/** The body as the handler reads it. All of it is at hand, so no read ever has to wait. */
final class BodyStream extends ServletInputStream {
  private final PushbackInputStream in;
  private final HttpServletRequest request;
  private final @Nullable AsyncWatch async;

  /**
   * Set while the listener has stopped short of the end, and is still owed its last call. Guarded
   * by this, as reads are: it may resume on any thread.
   */
  private @Nullable ReadListener paused;

  private volatile boolean listening;

  BodyStream(InputStream in, HttpServletRequest request, @Nullable AsyncWatch async) {
    this.in = new PushbackInputStream(in);
    this.request = request;
    this.async = async;
  }

  @Override
  public synchronized int read() throws IOException {
    return resumeAtEnd(in.read());
  }

  @Override
  public synchronized int read(byte[] bytes, int offset, int length) throws IOException {
    return resumeAtEnd(in.read(bytes, offset, length));
  }

  @Override
  public int available() throws IOException {
    return in.available();
  }

  @Override
  public synchronized boolean isFinished() {
    try {
      int next = read();
      if (next >= 0) {
        in.unread(next);
      }
      return next < 0;
    } catch (IOException e) {
      // The next read throws it where the handler expects it.
      return false;
    }
  }

  @Override
  public boolean isReady() {
    return !listening || !isFinished() || Container.of(request).isReadyAtEndOfInput();
  }

  @Override
  public void setReadListener(ReadListener listener) {
    requireNonNull(listener, "listener");
    if (listening || async == null || !request.isAsyncStarted()) {
      throw new IllegalStateException("A read listener is set once, after startAsync()");
    }
    listening = true;
    async.afterDispatch(() -> deliver(listener));
  }

  private void deliver(ReadListener listener) {
    try {
      if (!isFinished()) {
        listener.onDataAvailable();
      }
      if (isFinishedElsePause(listener)) {
        listener.onAllDataRead();
      }
    } catch (Throwable e) {
      listener.onError(e);
      requireNonNull(async).abort(e);
    }
  }

  private synchronized boolean isFinishedElsePause(ReadListener listener) {
    boolean finished = isFinished();
    paused = finished ? null : listener;
    return finished;
  }

  private int resumeAtEnd(int result) {
    ReadListener listener = paused;
    if (result < 0 && listener != null) {
      paused = null;
      requireNonNull(async).afterDispatch(() -> deliver(listener));
    }
    return result;
  }
}
