package io.github.repeatguard.servlet.internal.exchange;

import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.servlet.internal.body.RequestBody;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One guarded request, from when it goes on to its handler until its key is settled. */
public final class Exchange {
  private static final String ATTRIBUTE = Exchange.class.getName();

  /** Asks the guard for a request's key. */
  public interface Claimer {
    /** Returns the claim, or null after it has answered the request with a replay or a refusal. */
    @Nullable RequestClaim claim() throws IOException, ServletException;
  }

  final RecordingResponse response;
  private final BiPredicate<HttpServletRequest, HttpServletResponse> succeeded;
  private final RequestBody body;
  private final AsyncWatch async;
  private final BufferedRequest request;

  /** Set while asking the guard is left to {@link #enter}. */
  private final AtomicReference<@Nullable Claimer> postponed = new AtomicReference<>();

  /** Null while the guard has not been asked, or if the request was a repeat. */
  private volatile @Nullable RequestClaim claim;

  /** Set once the container may reuse its request and response, which must then not be read. */
  private volatile boolean recycled;

  /**
   * Wraps a request and its response.
   *
   * @param replays whether the response is worth recording
   */
  public Exchange(
      HttpServletRequest request,
      HttpServletResponse response,
      RequestBody body,
      boolean replays,
      Duration lease,
      BiPredicate<HttpServletRequest, HttpServletResponse> succeeded) {
    this.succeeded = succeeded;
    this.body = body;
    this.response = new RecordingResponse(request, response, replays, this);
    this.async = new AsyncWatch(this, lease);
    this.request = new BufferedRequest(request, body, async);
  }

  public static @Nullable Exchange of(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof Exchange exchange ? exchange : null;
  }

  /** Returns a request whose body and fields can be read again, for code that holds no claim. */
  public static HttpServletRequest readable(HttpServletRequest request, RequestBody body) {
    return new BufferedRequest(request, body, null);
  }

  /** Runs the rest of the chain under a claim. */
  public void run(RequestClaim won, FilterChain chain) throws IOException, ServletException {
    claim = won;
    start(chain);
  }

  /** Runs the rest of the chain, which must call {@link #enter} before the handler. */
  public void runBeforeEntering(Claimer claimer, FilterChain chain)
      throws IOException, ServletException {
    postponed.set(claimer);
    start(chain);
  }

  /** Asks the guard if that was put off, and returns whether the handler may run. */
  public boolean enter() throws IOException, ServletException {
    Claimer claimer = postponed.getAndSet(null);
    if (claimer == null) {
      return true;
    }
    claim = claimer.claim();
    startWatching();
    return claim != null;
  }

  /** Lets a later dispatch of the same request through, under the claim that it already has. */
  public void redispatch(
      HttpServletRequest later, HttpServletResponse laterResponse, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType type = later.getDispatcherType();
    if (type == DispatcherType.ASYNC && !async.isDispatching()) {
      dispatch(later, laterResponse, chain);
    } else if (type == DispatcherType.FORWARD) {
      response.beforeForward();
      chain.doFilter(later, laterResponse);
      if (laterResponse.equals(response) && !async.hasStarted()) {
        response.afterForward();
      }
    } else if (type == DispatcherType.ERROR) {
      // An error page is not the handler, so it must not take the key.
      postponed.set(null);
      chain.doFilter(isBuffered(later) ? later : request.over(later), laterResponse);
    } else {
      chain.doFilter(later, laterResponse);
    }
  }

  public void release() {
    RequestClaim held = claim;
    if (held != null && !held.release()) {
      throw new IllegalStateException(
          "The response is complete and its success recorded. Call RepeatGuardFilter.release before"
              + " a forward, a redirect or the end of the body.");
    }
  }

  /** Notes an exception of the handler's, unless it only says that the client has gone. */
  public void handlerThrew(Throwable failure) {
    RequestClaim held = claim;
    if (async.isAbandoned()) {
      async.answeredAsError();
    } else if (held != null && !onlyFailedToAnswer()) {
      held.threw(failure);
    }
  }

  /** Counts the transactions that begin on this thread as the handler's, from now on. */
  public void startWatching() {
    RequestClaim held = claim;
    if (held != null) {
      held.startWatching();
    }
  }

  /** Ends what {@link #startWatching} began on this thread. */
  public void stopWatching() {
    RequestClaim held = claim;
    if (held != null) {
      held.stopWatching();
    }
  }

  /** Returns whether the handler has begun to write a response. */
  public boolean hasOutput() {
    return response.hasOutput();
  }

  /** Settles the key by the response, which is complete. */
  void settle() {
    if (!async.isAbandoned() || response.output.hasHungUp()) {
      settleByResponse();
    }
  }

  void settleByResponse() {
    end(
        new RequestClaim.Ending() {
          @Override
          public int status() {
            return response.status();
          }

          @Override
          public boolean passes() {
            return recycled || succeeded.test(request, response);
          }

          @Override
          public @Nullable StoredResponse stored() {
            return response.toStored();
          }
        });
  }

  /** Settles the key of a request whose exception nothing behind the filter has answered. */
  void fail(Throwable failure) {
    RequestClaim held = claim;
    if (held == null || held.isSettled()) {
      return;
    } else if (onlyFailedToAnswer()) {
      finishLate();
    } else {
      held.threw(failure);
      ProblemReport refusal = refusalIn(failure);
      end(RequestClaim.Ending.of(refusal == null ? 500 : refusal.problem().status()));
    }
  }

  /** Returns the refusal of an oversized form, which the handler meets and a framework may wrap. */
  public static @Nullable ProblemReport refusalIn(Throwable thrown) {
    Throwable cause = thrown instanceof ServletException ? thrown.getCause() : thrown;
    return cause instanceof RefusedException ? ProblemReport.of(cause) : null;
  }

  /** Settles the key of a handler that finished after the container had answered for it. */
  void finishLate() {
    end(RequestClaim.Ending.of(200));
  }

  /** Notes that the container is about to reuse its request and response. */
  void close() {
    recycled = true;
    body.close();
  }

  boolean isIncluding() {
    return request.getDispatcherType() == DispatcherType.INCLUDE;
  }

  public boolean isSettled() {
    RequestClaim held = claim;
    return held == null || held.isSettled();
  }

  private static boolean isBuffered(HttpServletRequest request) {
    return request instanceof ServletRequestWrapper wrapper
        && (wrapper instanceof BufferedRequest || wrapper.isWrapperFor(BufferedRequest.class));
  }

  /** Returns whether the handler was sending a success when it learnt that the client had gone. */
  private boolean onlyFailedToAnswer() {
    return response.output.isCutShort() && response.status() < 400;
  }

  private void start(FilterChain chain) throws IOException, ServletException {
    request.setAttribute(ATTRIBUTE, this);
    dispatch(request, response, chain);
  }

  private void dispatch(HttpServletRequest in, HttpServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    async.beginDispatch();
    try {
      runWatched(in, out, chain);
    } catch (Throwable failure) {
      if (async.endDispatch(in)) {
        async.abandon(failure);
      } else if (!async.isAbandoned()) {
        fail(failure);
        body.close();
      }
      throw failure;
    }
    if (!async.endDispatch(in)) {
      settle();
      body.close();
    }
  }

  private void runWatched(HttpServletRequest in, HttpServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    startWatching();
    try {
      chain.doFilter(in, out);
    } finally {
      stopWatching();
    }
  }

  private void end(RequestClaim.Ending ending) {
    RequestClaim held = claim;
    if (held != null) {
      held.settle(ending);
    }
  }
}
