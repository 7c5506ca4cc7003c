package io.github.repeatguard.servlet.internal.exchange;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;

/** The container's async context, which tells the watch what the handler does with it. */
record WatchedContext(AsyncContext real, AsyncWatch watch) implements AsyncContext {
  @Override
  public void complete() {
    watch.handlerCompletes();
    real.complete();
  }

  @Override
  public void dispatch() {
    watch.handlerDispatches();
    real.dispatch();
  }

  @Override
  public void dispatch(String path) {
    watch.handlerDispatches();
    real.dispatch(path);
  }

  @Override
  public void dispatch(ServletContext context, String path) {
    watch.handlerDispatches();
    real.dispatch(context, path);
  }

  @Override
  public void addListener(AsyncListener listener) {
    watch.handlerListens();
    real.addListener(listener);
  }

  @Override
  public void addListener(AsyncListener listener, ServletRequest in, ServletResponse out) {
    watch.handlerListens();
    real.addListener(listener, in, out);
  }

  @Override
  public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
    return real.createListener(type);
  }

  @Override
  public ServletRequest getRequest() {
    return real.getRequest();
  }

  @Override
  public ServletResponse getResponse() {
    return real.getResponse();
  }

  @Override
  public boolean hasOriginalRequestAndResponse() {
    return real.hasOriginalRequestAndResponse();
  }

  @Override
  public void start(Runnable task) {
    real.start(task);
  }

  @Override
  public void setTimeout(long millis) {
    real.setTimeout(millis);
  }

  @Override
  public long getTimeout() {
    return real.getTimeout();
  }
}
