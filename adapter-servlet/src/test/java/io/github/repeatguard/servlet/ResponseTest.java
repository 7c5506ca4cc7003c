package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.http.internal.response.Recording;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.Cookie;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResponseTest extends TwoServers {
  @Test
  void aReplayedRedirectHasItsLocationAndNoCookie() {
    handle(
        (request, response) -> {
          request.getSession();
          response.addCookie(new Cookie("a", "secret"));
          response.addHeader("set-cookie", "b=secret");
          response.sendRedirect("/app/thanks");
        });
    assertThat(KEYED.to(one).header("Set-Cookie")).contains("a=secret", "b=secret");
    Call.Reply replay = KEYED.to(two);
    assertReplayed("", replay);
    assertThat(replay.status()).isEqualTo(302);
    assertThat(replay.header("Location")).endsWith("/app/thanks");
    assertThat(replay.header("Set-Cookie")).isNull();
  }

  @Test
  void headersOfFiltersInFrontAndOfTheContainerAreNotStored() {
    before((request, response) -> response.setHeader("X-Request-Id", request.getHeader("X-Id")));
    String page = "text ".repeat(5000);
    handle(
        (request, response) -> {
          response.setContentType("text/plain");
          response.getWriter().print(page);
          response.flushBuffer();
        });
    KEYED.header("X-Id", "1").header("Accept-Encoding", "gzip").to(one);
    Call.Reply replay = KEYED.header("X-Id", "2").to(two);
    assertReplayed(page, replay);
    assertThat(replay.header("X-Request-Id")).isEqualTo("2");
    assertThat(replay.header("Content-Encoding")).isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 409, 503})
  void aStatusOf400OrMoreFreesTheKey(int status) {
    handle((request, response) -> response.setStatus(runs.get() == 1 ? status : 204));
    assertThat(KEYED.to(one).status()).isEqualTo(status);
    assertThat(KEYED.body("corrected").to(two).status()).isEqualTo(204);
    assertReplayed("", KEYED.body("corrected").to(one));
  }

  @Test
  void theSuccessTestFreesTheKeyAndOneThatThrowsDoesNot() {
    filter(
        builder ->
            builder.succeeded((request, response) -> response.getHeader("X-Ok").equals("yes")));
    handle((request, response) -> response.setHeader("X-Ok", request.getHeader("X-Ok")));
    KEYED.header("X-Ok", "no").to(one);
    assertThat(KEYED.to(two).status()).isEqualTo(200);
    assertRefused(Refusal.ALREADY_DONE, KEYED.to(one));
  }

  @Test
  void aFailureThatThePolicyKeepsCountsAsDone() {
    filter(policy -> policy.withKeepOnFailure(IOException.class::isInstance), builder -> builder);
    handle(
        (request, response) -> {
          if (request.getDispatcherType() == DispatcherType.REQUEST) {
            throw new IOException("The bank timed out");
          }
        });
    assertThat(KEYED.to(one).status()).isEqualTo(500);
    assertRefused(Refusal.ALREADY_DONE, KEYED.to(two));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClientThatHasTheWholeResponseNeverFindsItInProgress(boolean closing) {
    AtomicReference<Exception> lateRelease = new AtomicReference<>();
    handle(
        (request, response) -> {
          response.getOutputStream().print("paid");
          if (closing) {
            response.getOutputStream().close();
          } else {
            response.setContentLength(4);
            response.flushBuffer();
          }
          gate.await();
          try {
            RepeatGuardFilter.release(request);
          } catch (IllegalStateException e) {
            lateRelease.set(e);
          }
        });
    assertThat(KEYED.to(one).body()).isEqualTo("paid");
    assertReplayed("paid", KEYED.to(two));
    gate.countDown();
    eventually().until(() -> lateRelease.get() != null);
  }

  @Test
  void aResponseTooLargeToStoreArrivesWholeAndItsRepeatGets409() {
    handle(
        (in, out) -> out.getOutputStream().write(new byte[Integer.parseInt(in.getQueryString())]));
    Call fits = Call.post("/a?" + Recording.LIMIT).by("ann").key("a");
    Call large = Call.post("/a?3000000").by("ann").key("b");
    fits.to(one);
    assertThat(onceSettled(fits).body()).hasSize(Recording.LIMIT);
    assertThat(large.to(one).body()).hasSize(3_000_000);
    assertRefused(Refusal.ALREADY_DONE, onceSettled(large));
  }

  @Test
  void aStreamedResponseIsNotHeldBack() throws IOException {
    handle(
        (request, response) -> {
          response.getWriter().print("first\n");
          response.getWriter().flush();
          gate.await();
          response.getWriter().print("second");
        });
    try (Socket client = KEYED.open(one, 1, "x")) {
      var lines = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).lines();
      assertThat(lines.anyMatch("first"::equals)).isTrue();
      assertRefused(Refusal.IN_PROGRESS, KEYED.body("x").to(two));
      gate.countDown();
      assertReplayed("first\nsecond", onceSettled(KEYED.body("x")));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "writer", "async", "dispatch"})
  void aClientThatHangsUpGetsTheStoredResponseOnItsRetry(String style) throws IOException {
    String piece = "0123456789".repeat(2000);
    Site.Handler answer =
        (request, response) -> {
          gate.await();
          response.setStatus(201);
          var out =
              style.equals("writer")
                  ? response.getWriter()
                  : new OutputStreamWriter(response.getOutputStream(), UTF_8);
          for (int i = 0; i < 10; i++) {
            out.write(piece);
            out.flush();
            Thread.sleep(5);
          }
        };
    handle(
        switch (style) {
          case "async" -> AsyncTest.onAnotherThread(answer);
          case "dispatch" -> AsyncTest.afterDispatch(answer);
          default -> answer;
        });
    hangUpOn(KEYED);
    Call.Reply retry = onceSettled(KEYED.body("x"));
    assertThat(retry.status()).isEqualTo(201);
    assertReplayed(piece.repeat(10), retry);
    assertThat(runs).hasValue(1);
  }

  @Test
  void anAsyncHandlerThatIsToldOfTheHangUpHasNoHalfResponseReplayed() throws IOException {
    handle(
        (request, response) -> {
          gate.await();
          AsyncContext async = request.startAsync();
          ServletOutputStream out = response.getOutputStream();
          out.setWriteListener(
              new WriteListener() {
                @Override
                public void onWritePossible() throws IOException {
                  while (out.isReady()) {
                    out.write(new byte[10_000]);
                  }
                }

                @Override
                public void onError(Throwable failure) {
                  async.complete();
                }
              });
        });
    hangUpOn(KEYED);
    assertRefused(Refusal.ALREADY_DONE, onceSettled(KEYED.body("x")));
  }

  @Test
  void anEndlessHandlerLearnsOfTheHangUpAndItsWorkCountsAsDone() throws IOException {
    handle(
        (request, response) -> {
          gate.await();
          while (request.getDispatcherType() == DispatcherType.REQUEST) {
            response.getOutputStream().write(new byte[10_000]);
          }
        });
    hangUpOn(KEYED);
    assertRefused(Refusal.ALREADY_DONE, onceSettled(KEYED.body("x")));
  }

  private void hangUpOn(Call call) throws IOException {
    Socket client = call.open(one, 1, "x");
    awaitRuns(1);
    client.close();
    gate.countDown();
  }
}
