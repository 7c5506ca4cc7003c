package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class KeyModeTest extends TwoServers {
  @Test
  void aRetryGetsTheFirstResponseForADay() {
    assertThat(KEYED.to(one).replayed()).isFalse();
    pass(Duration.ofHours(24).minusSeconds(1));
    assertReplayed("run 1", KEYED.to(two));
    pass(Duration.ofSeconds(2));
    assertThat(KEYED.to(two).body()).isEqualTo("run 2");
  }

  @Test
  void aRetryGets409WhileTheFirstRunsAndOtherContentGets422() {
    handleSlowly();
    var first = KEYED.start(one);
    awaitRuns(1);
    assertRefused(Refusal.IN_PROGRESS, KEYED.to(two));
    gate.countDown();
    first.join();
    assertRefused(Refusal.MISMATCH, KEYED.body("other").to(two));
    assertRefused(Refusal.MISMATCH, Call.post("/orders?x").by("ann").key("k1").to(two));
    assertThat(ORDER.key("k2").to(two).replayed()).isFalse();
  }

  @Test
  void aQuotedKeyIsTheSameAsABareOne() {
    ORDER.key("a\\b c").to(one);
    assertReplayed("run 1", ORDER.key("\"a\\\\b c\"").to(two));
    assertReplayed("run 1", ORDER.key("\"a\\\\b c\";v=1").to(two));
    assertThat(ORDER.key("\"x, \\\"y\\\"\"").to(two).body()).isEqualTo("run 2");
    assertThat(ORDER.key("k".repeat(255)).to(two).body()).isEqualTo("run 3");
  }

  @Test
  void anEmptyOverlongMalformedOrRepeatedKeyGets400AndIsNotEchoed() {
    for (String key :
        List.of(
            "",
            "\"\"",
            "\" \"",
            "k".repeat(256),
            "a, b",
            "\"a\", \"b\"",
            "\"a",
            "\"a\\n\"",
            "\"a\\",
            "a\tb",
            "<script>\"")) {
      Call.Reply reply = ORDER.key(key).to(one);
      assertRefused(Refusal.INVALID_KEY, reply);
      assertThat(reply.body() + reply.response().headers()).doesNotContain("script");
    }
    assertRefused(Refusal.INVALID_KEY, KEYED.key("k1").to(one));
    assertThat(runs).hasValue(0);
  }

  @Test
  void twoSignedInUsersWithOneKeyBothRun() {
    Call call = Call.post("/orders").key("k1");
    assertThat(call.by("ann").to(one).body()).isEqualTo("run 1");
    assertThat(call.by("bob").to(two).body()).isEqualTo("run 2");
    assertReplayed("run 2", call.by("bob").to(one));
  }

  @Test
  void aRetryFromANewAddressOrWithANewBearerTokenDoesNotRunAgain() {
    Call call = Call.post("/orders").key("k1");
    Call before = call.header("Authorization", "Bearer old").header("X-Forwarded-For", "192.0.2.1");
    Call after = call.header("Authorization", "Bearer new").header("X-Forwarded-For", "192.0.2.2");
    before.to(one);
    assertRefused(Refusal.ALREADY_DONE, after.to(two));
    assertRefused(Refusal.ALREADY_DONE, before.to(two));
    before.by("ann").to(one);
    assertReplayed("run 2", after.by("ann").to(two));
  }

  @Test
  void theLogSaysOnceHowToNameTheCallerAndHoldsNothingOfTheRequest() {
    Logger logger = Logger.getLogger(RepeatGuardFilter.class.getName());
    List<String> lines = new CopyOnWriteArrayList<>();
    logger.setLevel(Level.ALL);
    logger.setFilter(line -> !lines.add(line.getMessage()));
    Call.post("/secret").key("secret-1").to(one);
    Call.post("/secret").key("secret-2").to(one);
    logger.setLevel(null);
    assertThat(lines).singleElement().asString().contains(".caller(").doesNotContain("secret");
  }

  @Test
  void strangersWithOneKeyAndOtherContentBothRun() {
    Call call = Call.post("/orders").key("1");
    call.to(one);
    assertThat(call.body("other").to(two).body()).isEqualTo("run 2");
  }

  @Test
  void aResponseIsNotReplayedOnAnotherHostName() {
    Filter real = two.filter;
    two.filter =
        (request, response, chain) ->
            real.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                  @Override
                  public String getServerName() {
                    return "other.example";
                  }
                },
                response,
                chain);
    KEYED.to(one);
    assertRefused(Refusal.ALREADY_DONE, KEYED.to(two));
    ORDER.browser().to(one);
    assertThat(ORDER.browser().to(two).body()).isEqualTo("run 3");
  }

  @Test
  void theBuildersCallerComesBeforeThePrincipal() {
    filter(builder -> builder.caller(request -> request.getHeader("X-Tenant")));
    KEYED.header("X-Tenant", "ann").to(one);
    assertThat(KEYED.to(one).body()).isEqualTo("run 2");
    assertReplayed("run 1", Call.post("/orders").key("k1").header("X-Tenant", "ann").to(two));
  }
}
