package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AsyncTest extends TwoServers {
  static Site.Handler onAnotherThread(Site.Handler work) {
    return (request, response) -> runAndComplete(request.startAsync(), work);
  }

  static Site.Handler afterDispatch(Site.Handler work) {
    return (request, response) -> {
      if (request.getDispatcherType() == DispatcherType.REQUEST) {
        AsyncContext async = request.startAsync();
        async.start(async::dispatch);
      } else if (request.getDispatcherType() == DispatcherType.ASYNC) {
        work.handle(request, response);
      }
    };
  }

  private static void runAndComplete(AsyncContext async, Site.Handler work) {
    var request = (HttpServletRequest) async.getRequest();
    var response = (HttpServletResponse) async.getResponse();
    var unused =
        CompletableFuture.runAsync(
                () -> {
                  try {
                    work.handle(request, response);
                  } catch (Exception e) {
                    throw new IllegalStateException(e);
                  }
                },
                task -> new Thread(task).start())
            .whenComplete((nothing, failure) -> async.complete());
  }

  @ParameterizedTest
  @ValueSource(strings = {"thread", "dispatch", "both"})
  void anAsyncRequestIsHeldUntilItsResponseIsComplete(String style) {
    Site.Handler work =
        (request, response) -> {
          gate.await();
          response.getWriter().print(request.getInputStream().readAllBytes().length);
        };
    handle(
        switch (style) {
          case "thread" -> onAnotherThread(work);
          case "dispatch" -> afterDispatch(work);
          default -> afterDispatch(onAnotherThread(work));
        });
    Call call = KEYED.body("x".repeat(200_000));
    var first = call.start(one);
    awaitRuns(1);
    assertRefused(Refusal.IN_PROGRESS, call.to(two));
    gate.countDown();
    assertThat(first.join().body()).isEqualTo("200000");
    assertReplayed("200000", call.to(two));
    assertThat(runs).hasValue(1);
  }

  @Test
  void aFilterThatSeesOnlyTheFirstDispatchStillStoresTheResponse() {
    Filter real = one.filter;
    one.filter =
        (request, response, chain) -> {
          if (request.getDispatcherType() == DispatcherType.REQUEST) {
            real.doFilter(request, response, chain);
          } else {
            chain.doFilter(request, response);
          }
        };
    handle(afterDispatch((request, response) -> response.getWriter().print("paid")));
    KEYED.to(one);
    assertReplayed("paid", onceSettled(KEYED));
  }

  @Test
  void anAsyncFailureFreesTheKey() {
    handle(onAnotherThread((request, response) -> response.setStatus(502)));
    assertThat(KEYED.to(one).status()).isEqualTo(502);
    handle(
        afterDispatch(
            (request, response) -> {
              throw new IOException("no");
            }));
    assertThat(KEYED.to(two).status()).isEqualTo(500);
    assertThat(KEYED.to(one).status()).isEqualTo(500);
    assertThat(runs).hasValue(3);
  }

  @Test
  void workThatOutlivesItsTimeOutDoesNotRunTwice() {
    handle(timingOut(async -> runAndComplete(async, (request, response) -> gate.await())));
    assertThat(KEYED.to(one).status()).isEqualTo(500);
    assertRefused(Refusal.IN_PROGRESS, KEYED.to(two));
    gate.countDown();
    assertRefused(Refusal.ALREADY_DONE, onceSettled(KEYED));
  }

  @Test
  void workThatEndsWhileItsTimeOutIsBeingAnsweredDoesNotRunTwice() {
    filter(policy -> policy.withLease(Duration.ofMillis(500)), builder -> builder);
    handle(
        answeringItsTimeOut(
            async ->
                CompletableFuture.runAsync(async::complete, task -> new Thread(task).start())
                    .exceptionally(refusedByJetty -> null)
                    .join()));
    assertThat(KEYED.to(one).status()).isGreaterThanOrEqualTo(500);
    assertRefused(Refusal.ALREADY_DONE, onceSettled(KEYED));
    assertThat(runs).hasValue(1);
  }

  @Test
  void aListenerThatAnswersATimeOutIsNotTakenForTheWork() {
    filter(policy -> policy.withLease(Duration.ofMillis(500)), builder -> builder);
    handle(answeringItsTimeOut(AsyncContext::complete));
    assertThat(KEYED.to(one).status()).isEqualTo(503);
    handle((request, response) -> response.getWriter().print("paid"));
    assertThat(onceSettled(KEYED).body()).isEqualTo("paid");
  }

  @Test
  void aTimedOutRequestThatNeverFinishesIsFreedAfterALease() {
    filter(policy -> policy.withLease(Duration.ofMillis(500)), builder -> builder);
    handle(timingOut(async -> {}));
    KEYED.to(one);
    handle((request, response) -> response.getWriter().print("paid"));
    assertThat(onceSettled(KEYED).body()).isEqualTo("paid");
  }

  /** Has a listener set 503 at the time-out, and then hand the handler's context on. */
  private static Site.Handler answeringItsTimeOut(Consumer<AsyncContext> then) {
    return timingOut(
        async ->
            async.addListener(
                new AsyncListener() {
                  @Override
                  public void onTimeout(AsyncEvent event) {
                    ((HttpServletResponse) async.getResponse()).setStatus(503);
                    then.accept(async);
                  }

                  @Override
                  public void onComplete(AsyncEvent event) {}

                  @Override
                  public void onError(AsyncEvent event) {}

                  @Override
                  public void onStartAsync(AsyncEvent event) {}
                }));
  }

  private static Site.Handler timingOut(Consumer<AsyncContext> then) {
    return (request, response) -> {
      if (request.getDispatcherType() == DispatcherType.REQUEST) {
        AsyncContext async = request.startAsync();
        async.setTimeout(20);
        then.accept(async);
      }
    };
  }
}
