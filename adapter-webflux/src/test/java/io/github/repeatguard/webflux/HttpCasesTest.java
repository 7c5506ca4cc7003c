package io.github.repeatguard.webflux;

import static io.github.repeatguard.webflux.Post.ANONYMOUS;
import static io.github.repeatguard.webflux.Post.KEYED;
import static io.github.repeatguard.webflux.Post.ORDER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.spi.Entry;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;

/** What a client sees, which is the same on Tomcat, Jetty and Reactor Netty. */
@ParameterizedClass
@EnumSource(Stack.class)
class HttpCasesTest extends GuardedServers {
  @Parameter Stack stack;

  @Test
  void aRetryWaitsItsTurnAndThenGetsTheFirstResponseWithoutItsCookie() {
    handleSlowly();
    var first = KEYED.start(stack);
    eventually().until(() -> runs.get() == 1);
    assertRefused(Problem.IN_PROGRESS, KEYED.to(stack));
    openGate();
    assertThat(first.join().headers().allValues("Set-Cookie")).containsExactly("cart=empty");
    HttpResponse<String> replay =
        KEYED.with("traceparent", "2").with("X-Retry-Count", "1").to(stack);
    assertReplayed("paid", replay);
    assertThat(replay.statusCode()).isEqualTo(201);
    assertThat(replay.headers().allValues("Content-Type"))
        .hasSize(1)
        .isEqualTo(first.join().headers().allValues("Content-Type"));
    assertThat(replay.headers().allValues("Link")).containsExactly("</a>", "</b>");
    assertThat(replay.headers().allValues("Set-Cookie")).isEmpty();
  }

  @Test
  void aBrowsersDoubleClickRunsOnceAndShowsThePage() {
    handleSlowly();
    Post click = ORDER.with("Accept", "text/html");
    var clicks = List.of(click.start(stack), click.start(stack));
    eventually().until(() -> runs.get() == 1);
    openGate();
    assertThat(clicks).allSatisfy(reply -> assertThat(reply.join().body()).isEqualTo("paid"));
    assertThat(runs).hasValue(1);
  }

  @Test
  void everyStackKnowsTheRequestsThatThisOneHasRun() {
    String large = "line\r\n--b\r\r\n-".repeat(20_000);
    List<Function<String, Post>> kinds =
        List.of(
            boundary -> ORDER.at("/a%20b/c?d=%C3%A9&e"),
            boundary -> ORDER.body(large).chunked(),
            boundary -> ORDER.body(""),
            boundary -> ORDER.form("item=t%C3%A9a&n=1"),
            boundary -> ORDER.with("X-Tenant-Id", "a").with("Upload-Offset", "7"),
            boundary -> ORDER.upload(boundary, large));
    for (Function<String, Post> kind : kinds) {
      String key = "k" + runs.get();
      String first = kind.apply("first").with("Idempotency-Key", key).to(stack).body();
      assertThat(kind.apply("first").to(stack).statusCode()).isEqualTo(201);
      for (Stack other : Stack.values()) {
        assertReplayed(first, kind.apply("second").with("Idempotency-Key", key).to(other));
        assertRefused(Problem.ALREADY_DONE, kind.apply("second").to(other));
      }
    }
  }

  @Test
  void twoTenantsWithOneUserNameBodyAndKeyBothRunAndGetTheirOwnResponses() {
    configure(policy -> policy, filter -> filter.identityHeaders("x-SHOP"));
    for (String header : List.of("X-Tenant-Id", "X-Org", "X-Shop")) {
      String a = KEYED.with(header, "a").to(stack).body();
      String b = KEYED.with(header, "b").to(stack).body();
      assertThat(b).startsWith("run").isNotEqualTo(a);
      assertReplayed(a, KEYED.with(header, "a").to(stack));
      assertReplayed(b, KEYED.with(header, "b").to(stack));
    }
  }

  @Test
  void equalBodiesThatDifferInWhoSentThemOrInWhatTheyMeanBothRun() {
    List<String> always =
        List.of("X-HTTP-Method-Override", "Upload-Offset", "X-User-Id", "X-Tenant");
    Map.of(
            ORDER,
            always,
            ANONYMOUS.with("Idempotency-Key", "k1"),
            always,
            ANONYMOUS,
            Stream.concat(always.stream(), Stream.of("X-Real-IP", "User-Agent")).toList())
        .forEach(
            (post, headers) -> {
              for (String name : headers) {
                assertThat(post.with(name, "1").to(stack).statusCode()).as(name).isEqualTo(201);
                assertThat(post.with(name, "2").to(stack).statusCode()).as(name).isEqualTo(201);
                assertRefused(Problem.ALREADY_DONE, post.with(name, "1").to(stack));
              }
            });
  }

  @Test
  void aNamedCallersRepeatFromAnotherAddressOrBrowserDoesNotRun() {
    ORDER.to(stack);
    assertRefused(
        Problem.ALREADY_DONE,
        ORDER.with("X-Real-IP", "192.0.2.9").with("User-Agent", "b").to(stack));
  }

  @Test
  void aSessionThatAFilterInFrontStartsDoesNotHideARepeat() {
    Post post = ANONYMOUS.with("X-Start-Session", "yes");
    for (Post client : List.of(post, post.with("Cookie", "JSESSIONID=expired; SESSION=expired"))) {
      assertThat(client.to(stack).statusCode()).isEqualTo(201);
      assertRefused(Problem.ALREADY_DONE, client.to(stack));
    }
  }

  @Test
  void aSessionThatTheClientSentGetsItsOwnPageAgain() {
    Post start = ANONYMOUS.with("X-Start-Session", "yes");
    for (String path : List.of("/ann", "/bob")) {
      String cookie =
          start.at(path).to(stack).headers().allValues("Set-Cookie").stream()
              .filter(value -> value.contains("SESSION"))
              .findAny()
              .orElseThrow();
      Post click = ANONYMOUS.with("Accept", "text/html").with("Cookie", cookie.split(";", 2)[0]);
      String page = click.to(stack).body();
      assertReplayed(page, click.to(stack));
    }
    assertThat(runs).hasValue(4);
  }

  @Test
  void anAnalyticsCookieThatChangesBetweenTwoClicksDoesNotHideTheRepeat() {
    ANONYMOUS.with("Cookie", "cart=7; _ga_X1=GS1.1").to(stack);
    assertRefused(Problem.ALREADY_DONE, ANONYMOUS.with("Cookie", "cart=7; _ga_X1=GS1.2").to(stack));
  }

  @Test
  void aRequestThatFailedOrWasTurnedDownRunsAgain() throws IOException {
    List<Function<Stack.Incoming, Mono<Stack.Outgoing>>> endings =
        List.of(
            in -> Mono.just(new Stack.Outgoing(402, "declined")),
            in -> Mono.just(new Stack.Outgoing(503, "busy")),
            in -> Mono.error(new IllegalStateException("broken")),
            in -> Mono.fromRunnable(in.release()).thenReturn(new Stack.Outgoing(200, "invalid")),
            in -> answered(in, 200));
    for (var ending : endings) {
      handle(ending);
      // A connection of its own, since a server may close it after an error.
      assertThat(statusOnce(KEYED)).isNotEqualTo("409");
    }
    assertThat(runs).hasValue(endings.size());
    handle(in -> Mono.just(new Stack.Outgoing(201, "paid")));
    assertThat(KEYED.to(stack).body()).isEqualTo("paid");
  }

  @Test
  void aFailureThatThePolicyKeepsIsDoneWhateverAnswersIt() {
    configure(
        policy -> policy.withKeepOnFailure(SocketTimeoutException.class::isInstance), filter -> {});
    for (int status : List.of(200, 408, 504)) {
      handle(in -> answered(in, status));
      Post post = ORDER.with("Idempotency-Key", "k" + status);
      assertThat(post.to(stack).statusCode()).isEqualTo(status);
      assertRefused(Problem.ALREADY_DONE, post.to(stack));
    }
  }

  @Test
  void atMostOnceLeavesAFailureInDoubtUntilAnOperatorEndsThatByItsReference() {
    configure(policy -> policy.withAtMostOnce(true), filter -> {});
    handle(in -> Mono.just(new Stack.Outgoing(runs.get() == 1 ? 402 : 502, "no")));
    assertThat(KEYED.to(stack).statusCode()).isEqualTo(402);
    assertThat(KEYED.to(stack).statusCode()).isEqualTo(502);
    HttpResponse<String> doubt = KEYED.to(stack);
    assertRefused(Problem.IN_DOUBT, doubt);
    String reference = doubt.headers().firstValue(Problem.REFERENCE_HEADER).orElseThrow();
    assertThat(doubt.body()).contains("\"reference\":\"" + reference + "\"", "Do not resend");
    assertThat(guard.markDone(Key.parse(reference))).isTrue();
    assertRefused(Problem.ALREADY_DONE, KEYED.to(stack));
    assertThat(runs).hasValue(2);
  }

  @Test
  void aRetryWithItsFieldsInAnotherOrderIsWarnedThatTheFirstRequestStands() {
    KEYED.body("{\"a\":1,\"b\":2}").to(stack);
    HttpResponse<String> refusal = KEYED.body("{\"b\":2,\"a\":1}").to(stack);
    assertRefused(Problem.MISMATCH, refusal);
    assertThat(refusal.body())
        .contains("first request stands", "\"reference\"")
        .doesNotContain("new");
  }

  @Test
  void aResponseOfFormatOneIsReplayedAndIsInDoubtForATenant() {
    String entry =
        "016f0006651728988000046e6f646520"
            + "19fad4c75d5cf61e974741d936d3c4e2867550f810f03764ab9ed795b1d1dce9"
            + "7b88b7158a844bc454eabe70195f94a6aafe92ea0cce00cc8fa73ef9a3c173ac"
            + "01000000c9000a746578742f706c61696e0000010007582d4f726465720001370070616964";
    store.acquire(
        "repeatguard:http-key:4e792705056f20e6b04529322ab706ad8f790249f2a14f140e2c2e79a694fff5",
        new Entry("t", HexFormat.of().parseHex(entry)),
        Duration.ofDays(1));
    HttpResponse<String> replay = KEYED.at("/app/orders").to(stack);
    assertReplayed("paid", replay);
    assertThat(replay.headers().allValues("X-Order")).containsExactly("7");
    assertRefused(Problem.IN_DOUBT, KEYED.at("/app/orders").with("X-Tenant-Id", "a").to(stack));
    assertThat(runs).hasValue(0);
  }

  @Test
  void pathsKeysAndSizesAreCheckedBeforeAnythingRuns() throws IOException {
    configure(
        policy -> policy,
        filter -> filter.exclude("/search/*").requireKeyPaths("/pay").maxBodySize(200_000));
    for (Post post : List.of(ORDER.at("/p%61y;v=1/"), ORDER.with("Idempotency-Key", "a, b"))) {
      assertThat(statusOnce(post)).isEqualTo("400");
    }
    try (Socket client = ORDER.open(stack, 200_001, "")) {
      assertThat(new String(client.getInputStream().readNBytes(12), UTF_8)).endsWith("413");
    }
    assertRefused(Problem.TOO_LARGE, ORDER.body("x".repeat(200_001)).chunked().to(stack));
    assertThat(runs).hasValue(0);
    handle(in -> Mono.just(new Stack.Outgoing(200, "read " + in.size())));
    assertThat(ORDER.body("x".repeat(200_000)).chunked().to(stack).body()).isEqualTo("read 200000");
    ORDER.at("/search/a").to(stack);
    assertThat(ORDER.at("/search/a").to(stack).statusCode()).isEqualTo(200);
  }

  @Test
  void aResponseThatIsTooLargeToStoreReachesItsClientAndIsNotRunAgain() {
    handle(in -> Mono.just(new Stack.Outgoing(200, "x".repeat(600_000))));
    assertThat(KEYED.to(stack).body()).hasSize(600_000);
    assertRefused(Problem.ALREADY_DONE, onceSettled(KEYED, stack));
  }

  @Test
  void aHandlerWhoseClientHasHungUpFinishesAndTheRetryGetsItsResponse() throws IOException {
    handleSlowly();
    Socket client = KEYED.open(stack, 3, "tea");
    eventually().until(() -> runs.get() == 1);
    client.close();
    assertRefused(Problem.IN_PROGRESS, KEYED.to(stack));
    openGate();
    assertReplayed("paid", onceSettled(KEYED, stack));
  }

  @Test
  void nothingRunsWhileTheStoreIsDown() {
    storeDown.set(true);
    assertRefused(Problem.STORE_FAILURE, KEYED.to(stack));
    storeDown.set(false);
    assertThat(runs).hasValue(0);
  }

  private String statusOnce(Post post) throws IOException {
    try (Socket client = post.open(stack, 3, "tea")) {
      return new String(client.getInputStream().readNBytes(12), UTF_8).substring(9);
    }
  }

  private static Mono<Stack.Outgoing> answered(Stack.Incoming in, int status) {
    in.failed().accept(new SocketTimeoutException("The bank is slow"));
    return Mono.just(new Stack.Outgoing(status, "{\"code\":5001}"));
  }
}
