package io.github.repeatguard.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.Problem;
import java.net.http.HttpResponse;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the starter's filter does under Spring MVC and under WebFlux alike. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WebCases {
  App app;

  abstract App start() throws Exception;

  @BeforeAll
  void startServer() throws Exception {
    app = start();
  }

  @AfterAll
  void stopServer() {
    app.context().close();
  }

  static String fresh() {
    return UUID.randomUUID().toString();
  }

  @Test
  void thePropertyRegistersAFilterThatReplaysToTheSignedInUserAndTenantAlone() {
    String id = fresh();
    for (int round = 0; round < 2; round++) {
      assertThat(app.postKeyed("/pay", id, "X-Tenant-Id", "a").body()).isEqualTo("run 1");
      assertThat(app.postKeyed("/pay", id, "X-Tenant-Id", "b").body()).isEqualTo("run 2");
      assertThat(app.postKeyed("/pay", id, "X-Shop", "a").body()).isEqualTo("run 3");
      assertThat(app.postKeyed("/pay", id, "X-Login", "bob").body()).isEqualTo("run 4");
    }
  }

  @Test
  void springSecuritysAnonymousUserIsNobodyAndGetsNoReplay() {
    String id = fresh();
    assertThat(app.post("/pay", id, "Idempotency-Key", id).body()).isEqualTo("run 1");
    assertThat(app.post("/pay", id, "Idempotency-Key", id).body()).contains("already-done");
  }

  @Test
  void aHandlersDeclaredStatusIsSentAndReplayed() {
    String id = fresh();
    assertThat(app.postKeyed("/created", id).statusCode()).isEqualTo(201);
    assertThat(app.postKeyed("/created", id).statusCode()).isEqualTo(201);
    assertThat(app.context().getBean(Teller.class).runsOf(id)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/throw/any", "/throw/local", "/later/any", "/later/local"})
  void anExceptionThatIsAnsweredWith200IsAFailureSoItsRetryRuns(String path) {
    String id = fresh();
    HttpResponse<String> first = app.postKeyed(path, id);
    assertThat(first.statusCode()).isEqualTo(200);
    assertThat(first.body()).contains("5001");
    assertThat(app.postKeyed(path, id).body()).isEqualTo("paid");
  }

  @Test
  void anUnreadableBodyThatIsAnsweredWith200IsNotReplayed() {
    String id = "x" + fresh();
    assertThat(app.postKeyed("/number", id).body()).contains("5001");
    assertThat(app.postKeyed("/number", id).headers().allValues("Idempotent-Replayed")).isEmpty();
  }

  @Test
  void aRequestThatNoHandlerTookIsNotReplayedThoughAdviceAnswersItWith200() {
    String id = fresh();
    assertThat(app.postKeyed("/pay", id, "Content-Type", "text/xml").body()).contains("5001");
    assertThat(app.postKeyed("/pay", id).body()).isEqualTo("run 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/throw/timeout", "/later/timeout"})
  void anExceptionThatThePolicyKeepsIsDoneThoughAdviceAnswersIt(String path) {
    String id = fresh();
    assertThat(app.postKeyed(path, id).body()).contains("5001");
    assertThat(app.postKeyed(path, id).body()).contains("already-done");
    assertThat(app.context().getBean(Teller.class).runsOf(id)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/throw/repeat", "/later/repeat"})
  void aGuardedMethodsRefusalPassesACatchAllAndReachesTheApplicationsWriterWithRetryAfter(
      String path) {
    HttpResponse<String> refusal = app.postKeyed(path, fresh());
    assertThat(refusal.statusCode()).isEqualTo(409);
    assertThat(refusal.body()).isEqualTo("own urn:repeatguard:in-progress");
    assertThat(refusal.headers().allValues("Retry-After")).containsExactly("1");
  }

  @Test
  void aRefusalHasTheHandlersCorsHeadersAndItsKeysReference() {
    String id = fresh();
    app.postKeyed("/pay", id);
    HttpResponse<String> refusal =
        app.postKeyed("/pay?other", id, "Origin", "https://shop.example");
    assertThat(refusal.statusCode()).isEqualTo(422);
    assertThat(refusal.headers().allValues("Access-Control-Allow-Origin"))
        .containsExactly("https://shop.example");
    Key key = Key.parse(refusal.headers().firstValue(Problem.REFERENCE_HEADER).orElseThrow());
    assertThat(app.context().getBean(RepeatGuard.class).inspect(key)).isPresent();
  }
}
