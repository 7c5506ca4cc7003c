package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.servlet.internal.admission.Admission;
import io.github.repeatguard.servlet.internal.admission.Senders;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DigestModeTest extends TwoServers {
  @Test
  void aRepeatIsRefusedWhileTheFirstRunsAndForOneSecondAfter() {
    handleSlowly();
    var first = ORDER.start(one);
    awaitRuns(1);
    Call.Reply early = ORDER.to(two);
    assertRefused(Refusal.IN_PROGRESS, early);
    assertThat(early.header("Retry-After")).isEqualTo("1");
    gate.countDown();
    assertThat(first.join().body()).isEqualTo("for ann");
    pass(Duration.ofMillis(990));
    assertRefused(Refusal.ALREADY_DONE, ORDER.to(two));
    pass(Duration.ofMillis(20));
    assertThat(ORDER.to(two).status()).isEqualTo(200);
    assertThat(runs).hasValue(2);
  }

  @Test
  void twoUsersWithOneBodyAtOneMomentBothRunAndSeeOnlyTheirOwn() {
    handleSlowly();
    Call call = Call.post("/orders").browser();
    var ann = call.by("ann").start(one);
    var bob = call.by("bob").start(two);
    awaitRuns(2);
    gate.countDown();
    assertThat(ann.join().body()).isEqualTo("for ann");
    assertThat(bob.join().body()).isEqualTo("for bob");
    assertReplayed("for ann", call.by("ann").to(two));
    assertReplayed("for bob", call.by("bob").to(one));
  }

  @Test
  void anotherQueryPathMethodOrBodyIsAnotherRequest() {
    List<Call> calls =
        List.of(
            ORDER,
            Call.post("/orders?n=1").by("ann"),
            Call.post("/orders?n=2").by("ann"),
            Call.post("/refunds").by("ann"),
            ORDER.method("PATCH"),
            ORDER.body("{\"cart\":2}"));
    calls.forEach(call -> assertThat(call.to(one).status()).isEqualTo(200));
    calls.forEach(call -> assertRefused(Refusal.ALREADY_DONE, call.chunked().to(two)));
  }

  @Test
  void aSignedInUsersDoubleClickRunsOnceAndShowsThePage() {
    handleSlowly();
    Call click = ORDER.browser().form("item=tea");
    var first = click.start(one);
    awaitRuns(1);
    CountDownLatch arrived = new CountDownLatch(1);
    before((request, response) -> arrived.countDown());
    var second = click.start(two);
    eventually().until(() -> arrived.getCount() == 0);
    gate.countDown();
    assertThat(first.join().replayed()).isFalse();
    assertReplayed("for ann", second.join());
    pass(Duration.ofMillis(4990));
    assertReplayed("for ann", click.to(one));
    pass(Duration.ofMillis(20));
    assertThat(click.to(one).replayed()).isFalse();
    assertThat(runs).hasValue(2);
  }

  @Test
  void aSessionsBrowserGetsItsOwnResponseAndNoOtherSessions() {
    Call click = Call.post("/orders").browser();
    Call ann = click.header("Cookie", Call.get("/form/a").to(one).cookie());
    Call bob = click.header("Cookie", Call.get("/form/a").to(one).cookie());
    assertThat(ann.to(one).body()).isEqualTo("run 1");
    assertThat(bob.to(one).body()).isEqualTo("run 2");
    assertReplayed("run 1", ann.to(one));
  }

  @Test
  void theCallerThatOtherAdaptersSeeHoldsNoSecretAndOwnsNothingIfGuessed() {
    List<Caller> seen = new CopyOnWriteArrayList<>();
    handle(
        (request, response) ->
            seen.add(
                Admission.sendersOf(request).of(request, Senders.headOf(request), null).caller()));
    ORDER.to(one);
    Call.post("/orders").header("Authorization", "Bearer secret").to(one);
    assertThat(seen.get(0)).isEqualTo(new Caller("user:ann", "127.0.0.1 user:ann"));
    assertThat(seen.get(1).owner()).isNull();
    assertThat(seen.get(1).id()).doesNotContain("secret");
  }

  @Test
  void aGuessedCallerIsNeverGivenAResponse() {
    Call click = Call.post("/orders").browser().header("Cookie", "theme=dark");
    click.to(one);
    assertRefused(Refusal.ALREADY_DONE, click.to(two));
  }

  @Test
  void strangersAreToldApartByAddressCookiesAndCredentials() {
    Call call = Call.post("/orders");
    for (String name :
        List.of("X-Forwarded-For", "Cookie", "Authorization", "X-Auth-Token", "X-Api-Key")) {
      assertThat(call.header(name, "a=1").to(one).status()).as(name).isEqualTo(200);
      assertThat(call.header(name, "a=2").to(one).status()).as(name).isEqualTo(200);
      assertRefused(Refusal.ALREADY_DONE, call.header(name, "a=1").to(two));
    }
  }

  @Test
  void theFirstForwardedAddressCountsWithoutItsPort() {
    Call call = Call.post("/orders");
    call.header("X-Forwarded-For", "192.0.2.1:50001, 10.0.0.1").to(one);
    call.header("X-Forwarded-For", "2001:db8::1").to(one);
    call.header("X-Forwarded-For", "2001:db8::2").to(one);
    for (String hop :
        List.of("For=192.0.2.1;proto=https, for=10.0.0.2", "for=\"[2001:db8::1]:4711\"")) {
      assertRefused(Refusal.ALREADY_DONE, call.header("Forwarded", hop).to(two));
    }
    assertThat(runs).hasValue(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/upload/a", "/parses-it-itself"})
  void anUploadWithANewBoundaryIsARepeat(String path) {
    Call call = Call.post(path).by("ann");
    String file = "line\r\n--b\r\r\n-".repeat(20_000);
    assertThat(call.upload("first", "note", "hi", file).to(one).status()).isEqualTo(200);
    assertRefused(Refusal.ALREADY_DONE, call.upload("bb-second", "note", "hi", file).to(two));
    assertThat(call.upload("third", "note", "hi", file + "!").to(two).status()).isEqualTo(200);
    assertThat(call.upload("third", "note", "ho", file).to(two).status()).isEqualTo(200);
    assertThat(call.upload("third", "mote", "hi", file).to(two).status()).isEqualTo(200);
  }

  @Test
  void formsThatAFilterInFrontHasParsedAreStillToldApart() {
    before((request, response) -> request.getParameter("_csrf"));
    handle((request, response) -> response.getWriter().print(request.getParameter("item")));
    assertThat(ORDER.form("item=tea").to(one).body()).isEqualTo("tea");
    assertThat(ORDER.form("item=jam").to(one).body()).isEqualTo("jam");
    assertRefused(Refusal.ALREADY_DONE, ORDER.form("item=tea").to(two));
  }

  @Test
  void aBodyThatAFilterInFrontHasUsedUpIsAnErrorAndNotOneKeyForAll() {
    before((request, response) -> request.getInputStream().readAllBytes());
    assertThat(ORDER.to(one).status()).isEqualTo(500);
    for (String path : List.of("/upload/file", "/unconfigured")) {
      assertThat(Call.post(path).upload("b", "note", "hi", "x").to(one).status()).isEqualTo(500);
    }
    assertThat(Call.post("/orders?a=1").form("item=tea").to(one).status()).isEqualTo(500);
    assertThat(runs).hasValue(0);
  }
}
