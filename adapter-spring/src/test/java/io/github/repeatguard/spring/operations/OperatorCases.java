package io.github.repeatguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What an operator sees and does, alike on Spring MVC and WebFlux. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OperatorCases {
  static final String ENDPOINT = "/actuator/repeatguard";
  static final String MARK_DONE = "-H 'Content-Type: application/json' -d '{\"state\":\"done\"}'";
  private static final String ROUTE = "/orders/{id}/pay";

  Shop shop;

  /** Starts the shop with the manual's properties among its own. */
  abstract Shop start(List<String> properties) throws Exception;

  @BeforeAll
  void open() throws Exception {
    shop = start(blocksOfTheManual("properties").get(0).lines().toList());
  }

  @AfterAll
  void close() {
    shop.close();
  }

  @Test
  void aReaderCannotWriteAndEveryAttemptIsLoggedWithItsUser() throws Exception {
    shop.breakOff("1");
    try (LogLines log = new LogLines()) {
      String reference = referenceIn(shop.pay("1"));
      String key = ENDPOINT + "/" + reference;
      assertThat(shop.curl("sam", "-X DELETE", key)).contains("write-role").endsWith(" 403");
      assertThat(shop.curl("sam", MARK_DONE, key)).endsWith(" 403");
      assertThat(shop.curl("sam", "", key)).contains("IN_DOUBT").endsWith(" 200");
      assertThat(shop.curl("olga", MARK_DONE, key)).endsWith(" 200");
      assertThat(shop.pay("1")).contains("urn:repeatguard:already-done");
      assertThat(log.lines)
          .filteredOn(line -> line.startsWith("WARNING"))
          .allMatch(line -> line.contains(reference))
          .satisfiesExactly(
              line -> assertThat(line).contains("is in doubt"),
              line -> assertThat(line).contains("User sam", "release", ": 403"),
              line -> assertThat(line).contains("User sam", "mark done", ": 403"),
              line -> assertThat(line).contains("User olga", "mark done", ": 200"));
      assertThat(log.lines).noneMatch(line -> line.contains("pay-1"));
    }
  }

  @Test
  void aDoneKeyIsFoundByItsTenantsHeaderAndShowsNoResult() throws Exception {
    assertThat(shop.pay("2", "X-Tenant-Id: acme")).isEqualTo("paid 2 200");
    String search = ENDPOINT + "?idempotencyKey=%22pay-2%22&user=ann";
    assertThat(shop.curl("sam", "", search)).contains("tenant or header").endsWith(" 404");
    String found = shop.curl("sam", "", search + "&header=x-tenant-id:%20acme");
    assertThat(found).contains("\"DONE\"").doesNotContain("paid");
    String key = ENDPOINT + "/" + referenceIn(found);
    assertThat(shop.curl("olga", MARK_DONE, key)).contains("not in doubt").endsWith(" 409");
    assertThat(shop.curl("olga", "-X DELETE", key)).endsWith(" 200");
    assertThat(shop.curl("olga", "-X DELETE", key)).endsWith(" 404");
    assertThat(shop.curl("olga", "", key)).endsWith(" 404");
  }

  @Test
  void aRunningKeyIsReleasedOnlyByForce() throws Exception {
    Key job = Key.id("Nightly job.run", 1);
    try (var claim = (Claim<Void>) shop.context().getBean(RepeatGuard.class).tryAcquire(job)) {
      String key = ENDPOINT + "/" + job.reference();
      assertThat(shop.curl("olga", "-X DELETE", key)).contains("force=true").endsWith(" 409");
      assertThat(claim.isHeld()).isTrue();
      assertThat(shop.curl("olga", "-X DELETE", key + "?force=true")).endsWith(" 200");
      assertThat(claim.isHeld()).isFalse();
    }
  }

  @Test
  void badInputGets400WithTheReason() throws Exception {
    String search = ENDPOINT + "?user=ann&idempotencyKey=";
    assertThat(shop.curl("olga", "", ENDPOINT + "/pay-17")).contains("no key reference", " 400");
    assertThat(shop.curl("olga", "", ENDPOINT + "?idempotencyKey=a")).contains("and user", " 400");
    assertThat(shop.curl("olga", "", search + "a,b")).contains("Idempotency-Key", " 400");
    assertThat(shop.curl("olga", "", search + "a&header=acme")).contains("a colon", " 400");
    String key = ENDPOINT + "/" + Key.id("any", 1).reference();
    assertThat(shop.curl("olga", MARK_DONE.replace("done", "free"), key))
        .contains("DELETE", " 400");
  }

  @Test
  void aRefusalWithNoKeyIsLoggedAtDebug() throws Exception {
    try (LogLines log = new LogLines()) {
      assertThat(shop.pay("3,4")).endsWith(" 400");
      assertThat(log.lines)
          .singleElement()
          .asString()
          .startsWith("FINE Refused a request with 400");
    }
  }

  @Test
  void requestsAreCountedAndTracedByTheirRoute() throws Exception {
    shop.breakOff("5");
    for (String order : List.of("5", "6", "6", "declined")) {
      shop.pay(order);
    }
    shop.curl("ann", "-X POST", "/orders/7/unmapped");
    Recorder recorder = shop.context().getBean(Recorder.class);
    MeterRegistry meters = shop.context().getBean(MeterRegistry.class);
    List<String> outcomes = List.of("failed", "in_doubt", "ran", "replayed");
    await()
        .untilAsserted(
            () -> {
              assertThat(recorder.calls())
                  .containsAll(outcomes.stream().map(outcome -> ROUTE + " " + outcome).toList())
                  .contains(ROUTE + " released", "http released");
              assertThat(meters.find("repeatguard.outcomes").tag("operation", ROUTE).counters())
                  .extracting(counter -> counter.getId().getTag("outcome"))
                  .containsAll(outcomes);
            });
    assertThat(meters.find("repeatguard.store.calls").tag("operation", ROUTE).timer()).isNotNull();
    assertThat(meters.find("repeatguard.call").tag("operation", ROUTE).timers()).isNotEmpty();
    assertThat(meters.find("repeatguard.outcomes").tag("operation", "http-key").meters()).isEmpty();
    assertThat(recorder.named("repeatguard.call"))
        .filteredOn(call -> call.getContextualName().endsWith(ROUTE))
        .allSatisfy(
            call -> assertThat(Recorder.ancestorsOf(call)).contains("http.server.requests"));
  }

  @Test
  void theHandlerRunsInsideTheCall() throws Exception {
    shop.pay("20");
    assertThat(shop.context().getBean(Recorder.class).named("bank"))
        .isNotEmpty()
        .allSatisfy(bank -> assertThat(Recorder.ancestorsOf(bank)).startsWith("repeatguard.call"));
  }

  static List<String> blocksOfTheManual(String language) throws IOException {
    Path root = Path.of("").toAbsolutePath();
    while (!Files.isDirectory(root.resolve("docs"))) {
      root = root.getParent();
    }
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(root.resolve("docs/operations.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  static String referenceIn(String json) {
    return Pattern.compile("[\\w.-]+:\\p{XDigit}{64}")
        .matcher(json)
        .results()
        .map(MatchResult::group)
        .findFirst()
        .orElseThrow(() -> new AssertionError("No reference in " + json));
  }
}
