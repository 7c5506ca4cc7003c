package io.github.repeatguard.servlet;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Policy;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One request from when it has won its claim until that is completed or closed, once. */
final class Exchange {
  private static final String ATTRIBUTE = Exchange.class.getName();

  /** What counts as success. */
  record Rules(Policy policy, BiPredicate<HttpServletRequest, HttpServletResponse> succeeded) {}

  final RecordingResponse response;
  private final Rules rules;
  private final Claim<StoredResponse> claim;
  private final Payload payload;
  private final AsyncWatch async;
  private final BufferedRequest request;
  private final AtomicBoolean settled = new AtomicBoolean();
  private volatile boolean released;
  private volatile boolean done;
  private volatile boolean recycled;

  Exchange(
      Rules rules,
      Claim<StoredResponse> claim,
      boolean replays,
      Payload payload,
      HttpServletRequest request,
      HttpServletResponse response) {
    this.rules = rules;
    this.claim = claim;
    this.payload = payload;
    this.response = new RecordingResponse(request, response, replays, this);
    this.async = new AsyncWatch(this, rules.policy.lease());
    this.request = new BufferedRequest(request, payload, async);
  }

  static @Nullable Exchange of(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof Exchange exchange ? exchange : null;
  }

  void run(FilterChain chain) throws IOException, ServletException {
    request.setAttribute(ATTRIBUTE, this);
    dispatch(request, response, chain);
  }

  /** Lets a later dispatch of the same request through, under the claim that it already has. */
  void redispatch(HttpServletRequest later, HttpServletResponse laterResponse, FilterChain chain)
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
    } else if (type == DispatcherType.ERROR
        && !(later instanceof ServletRequestWrapper wrapper
            && (wrapper instanceof BufferedRequest
                || wrapper.isWrapperFor(BufferedRequest.class)))) {
      chain.doFilter(request.over(later), laterResponse);
    } else {
      chain.doFilter(later, laterResponse);
    }
  }

  void release() {
    released = true;
    if (done) {
      throw new IllegalStateException(
          "The response is complete and its success recorded. Call RepeatGuardFilter.release before"
              + " a forward, a redirect or the end of the body.");
    }
  }

  /** Settles the key by the response, which is complete. */
  void settle() {
    if (!async.isAbandoned() || response.output.hasHungUp()) {
      settleByResponse();
    }
  }

  void settleByResponse() {
    end(() -> response.status() < 400 && (recycled || passes()), true);
  }

  /** Settles the key of a handler that threw. One that only failed to answer has done its work. */
  void fail(Throwable failure) {
    end(
        () ->
            (response.output.isCutShort() && response.status() < 400)
                || rules.policy.keepOnFailure().test(failure),
        false);
  }

  /** Settles the key of a handler that finished after the container had answered for it. */
  void finishLate() {
    end(() -> true, false);
  }

  /** Notes that the container is about to reuse its request and response. */
  void close() {
    recycled = true;
    payload.close();
  }

  boolean isIncluding() {
    return request.getDispatcherType() == DispatcherType.INCLUDE;
  }

  boolean isSettled() {
    return settled.get();
  }

  private void dispatch(HttpServletRequest in, HttpServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    async.beginDispatch();
    try {
      chain.doFilter(in, out);
    } catch (Throwable failure) {
      if (async.endDispatch(in)) {
        async.abandon(failure);
      } else if (!async.isAbandoned()) {
        fail(failure);
        payload.close();
      }
      throw failure;
    }
    if (!async.endDispatch(in)) {
      settle();
      payload.close();
    }
  }

  private boolean passes() {
    return rules.succeeded.test(request, response);
  }

  private void end(BooleanSupplier succeeded, boolean withResponse) {
    if (settled.getAndSet(true)) {
      return;
    }
    StoredResponse stored = null;
    boolean keep = true;
    try {
      keep = !released && succeeded.getAsBoolean();
      stored = keep && withResponse ? response.toStored() : null;
    } catch (Throwable e) {
      Log.LOGGER.log(Level.WARNING, "Could not judge a response, so its request counts as done", e);
    }
    done = keep;
    if (!keep) {
      claim.close();
    } else if (stored == null) {
      claim.complete();
    } else {
      claim.complete(stored);
    }
  }
}
