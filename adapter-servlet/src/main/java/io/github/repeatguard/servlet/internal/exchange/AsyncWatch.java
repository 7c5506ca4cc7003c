package io.github.repeatguard.servlet.internal.exchange;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Follows an asynchronous request to its end.
 *
 * <p>After a time-out or a broken connection the container is through with the request, but the
 * handler's work may go on. Such a request is abandoned: its key stays held until the handler
 * completes, or for one more lease, as a dead holder's would.
 */
final class AsyncWatch implements AsyncListener {
  private final Exchange exchange;
  private final Duration lease;

  // Guarded by this.
  private boolean dispatching;
  private boolean startedInDispatch;
  private @Nullable Runnable deferred;

  private volatile @Nullable WatchedContext context;
  private volatile @Nullable Throwable abandonedBy;
  private volatile @Nullable Thread abandonedOn;
  private volatile boolean answeredAsError;
  private volatile boolean workEnded;
  private volatile boolean redispatched;
  private volatile boolean othersListen;
  private volatile boolean completed;

  AsyncWatch(Exchange exchange, Duration lease) {
    this.exchange = exchange;
    this.lease = lease;
  }

  RecordingResponse response() {
    return exchange.response;
  }

  /** Takes up a cycle that has just been started. */
  synchronized AsyncContext watch(AsyncContext real) {
    ServletResponse given = real.getResponse();
    if (!given.equals(response())
        && !(given instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(response()))) {
      response().bypass();
    }
    if (context == null) {
      real.addListener(this);
    }
    startedInDispatch = true;
    WatchedContext view = new WatchedContext(real, this);
    context = view;
    return view;
  }

  AsyncContext viewOf(AsyncContext real) {
    WatchedContext view = context;
    return view != null && view.real().equals(real) ? view : real;
  }

  synchronized void beginDispatch() {
    dispatching = true;
    startedInDispatch = false;
  }

  synchronized boolean isDispatching() {
    return dispatching;
  }

  /** Returns whether the request goes on after the dispatch that has just returned. */
  synchronized boolean endDispatch(HttpServletRequest request) {
    dispatching = false;
    if (!startedInDispatch && request.isAsyncStarted()) {
      // The handler went round the wrappers to start it.
      var unused = watch(request.getAsyncContext());
    }
    Runnable task = deferred;
    deferred = null;
    if (task != null && request.isAsyncStarted()) {
      afterDispatch(task);
    }
    return startedInDispatch;
  }

  /** Runs a task on a container's thread, and not while the servlet's own method still runs. */
  synchronized void afterDispatch(Runnable task) {
    if (dispatching) {
      deferred = task;
    } else if (!completed) {
      requireNonNull(context).start(task);
    }
  }

  boolean hasStarted() {
    return context != null;
  }

  boolean isAbandoned() {
    return abandonedBy != null;
  }

  void abandon(Throwable cause) {
    abandonedOn = Thread.currentThread();
    abandonedBy = cause;
  }

  /** Notes that a framework has taken the time-out for a failure, whatever status it sends. */
  void answeredAsError() {
    answeredAsError = true;
  }

  /** Ends a request whose read listener threw, as a container does. */
  void abort(Throwable failure) {
    exchange.fail(failure);
    try {
      if (!completed && !response().isCommitted()) {
        response().setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
      }
      requireNonNull(context).real().complete();
    } catch (IllegalStateException alreadyComplete) {
      // The listener has completed the request itself.
    }
  }

  void handlerListens() {
    othersListen = true;
  }

  void handlerDispatches() {
    redispatched = true;
  }

  void handlerCompletes() {
    // On the container's own thread, it is a listener that answers for work which may go on.
    if (!Thread.currentThread().equals(abandonedOn)) {
      workEnded = true;
    }
    if (completed && !response().output.hasHungUp()) {
      exchange.finishLate();
    } else {
      exchange.settle();
    }
  }

  @Override
  public void onStartAsync(AsyncEvent event) {
    redispatched = false;
    event.getAsyncContext().addListener(this);
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    abandon(new TimeoutException("The asynchronous request timed out"));
  }

  @Override
  public void onError(AsyncEvent event) {
    Throwable cause = requireNonNullElse(event.getThrowable(), new IOException("Request failed"));
    ResponseOutput output = response().output;
    boolean hungUp = output.hasHungUp() || cause instanceof IOException;
    if (hungUp && response().isCommitted()) {
      output.hangUp(
          new IOException("The client has hung up", cause), othersListen && !redispatched);
    }
    if (!redispatched) {
      abandon(cause);
    } else if (!output.hasHungUp() && !isAbandoned()) {
      exchange.fail(cause);
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    Throwable cause = abandonedBy;
    boolean hungUp = response().output.hasHungUp();
    // A listener may answer a time-out with success, such as 202.
    if (cause == null
        || (cause instanceof TimeoutException && !answeredAsError && response().status() < 400)) {
      if (cause != null && response().isCommitted()) {
        response().bypass();
      }
      exchange.settleByResponse();
    } else if (!exchange.isSettled()) {
      boolean begun = hungUp && response().status() < 400;
      CompletableFuture.delayedExecutor(lease.toMillis(), TimeUnit.MILLISECONDS)
          .execute(begun ? exchange::finishLate : () -> exchange.fail(cause));
    }
    completed = true;
    // Each side sets its flag before it reads the other's, so one of them sees both.
    if (workEnded) {
      exchange.finishLate();
    }
    exchange.close();
  }
}
