package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.RedisNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that forget, that could not record a success, or that take no more writes. */
class UnfitServerTest {
  @AutoClose private final RedisNode redis = RedisNode.start(Calls.PLAIN);
  private final String url = redis.server().url();
  private final Key key = Key.id("order", 1);
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void aStockRedisIsRefusedUntilItIsCuredOrTheLossIsAccepted() {
    try (LocalServer stock = LocalServer.redis().start();
        Borrowed client = Client.standalone(stock.port())) {
      assertThatThrownBy(() -> Calls.open(stock.url()))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              "CONFIG SET appendonly yes",
              "?accept-loss=true",
              "withLossAccepted",
              "repeatguard.accept-loss");
      assertThatThrownBy(() -> Calls.open(stock.url() + "?replicas=0&accept-eviction=true"))
          .hasMessageContaining("appendonly");
      assertThatThrownBy(client::provider).hasMessageContaining("appendonly");

      try (LockProvider owning = Calls.open(stock.url() + "?accept-loss=true");
          LockProvider borrowing =
              client.lend().apply(Requirements.DEFAULTS.withLossAccepted(true))) {
        Calls.assertServes(owning);
        Calls.assertServes(borrowing);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/2/ ", "?replicas=0", "?accept-loss=true"})
  void thePropertyAcceptsTheLossForAnyUrl(String tail) {
    redis.call("CONFIG", "SET", "appendonly", "no");
    Map<String, String> settings =
        Map.of(
            "repeatguard.url",
            url + tail,
            "repeatguard.provider",
            Client.FACTORY.name(),
            "repeatguard.accept-loss",
            " TRUE");
    try (RepeatGuard guard = RepeatGuard.builder().settings(settings::get).build()) {
      assertThat(guard.tryRun(key, runs::incrementAndGet).ran()).isTrue();
    }
  }

  @Test
  void aServerThatStopsKeepingItsWritesGrantsNoMoreButStillKnowsItsRepeats() {
    try (LockProvider provider = Calls.open(url)) {
      Calls.wins(provider, "done", "first");
      redis.call("CONFIG", "SET", "appendonly", "no");
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> Calls.assertServes(provider))
                      .hasMessageContaining("appendonly yes"));
      assertThat(Calls.wins(provider, "done", "second")).isFalse();

      redis.call("CONFIG", "SET", "appendonly", "yes");
      Calls.assertServes(provider);
    }
  }

  @Test
  void aReplicaOrItsBacklogStandsInForTheFile() {
    redis.call("CONFIG", "SET", "appendonly", "no");
    try (RedisNode replica = redis.startReplica();
        LockProvider provider = Calls.open(url)) {
      Calls.assertServes(provider);
      replica.server().kill();
      await().until(() -> redis.text("INFO", "replication").contains("connected_slaves:0"));
    }
    try (LockProvider provider = Calls.open(url + "?replicas=0")) {
      Calls.assertServes(provider);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-@scripting", "-eval", "-evalsha"})
  void aUserWithoutScriptsIsRefusedAtStartUp(String rule) {
    redis.call("ACL", "SETUSER", "default", rule);
    assertThatThrownBy(() -> Calls.open(url))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("a success could not be recorded", "+eval +evalsha");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-getex", "-del", "-set"})
  void aUserWithoutOneOfTheScriptsCommandsRunsNoAction(String rule) {
    redis.call("ACL", "SETUSER", "default", rule);
    try (RepeatGuard guard = guard(false)) {
      assertThatThrownBy(guard::ping).hasMessageContaining("a success could not be recorded");
      assertThatThrownBy(() -> guard.tryRun(key, runs::incrementAndGet))
          .isInstanceOf(StoreException.class);
      assertThat(runs).hasValue(0);
    }
  }

  @Test
  void aUserWhoLosesScriptsWinsNoKeyOnceThatHasShown() {
    try (LockProvider provider = Calls.open(url)) {
      Calls.wins(provider, "running", "token");
      redis.call("ACL", "SETUSER", "default", "-@scripting");
      assertThatThrownBy(() -> provider.release("running", "token"))
          .isInstanceOf(StoreException.class);
      assertThatThrownBy(() -> Calls.wins(provider, "next", "token"))
          .hasMessageContaining("could not be recorded");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxmemory", "min-replicas-to-write"})
  void aServerThatTakesNoMoreWritesStillRefusesARepeat(String setting) {
    try (RepeatGuard guard = guard(true)) {
      guard.tryRun(key, runs::incrementAndGet);
      redis.call("CONFIG", "SET", setting, 1);
      try (RepeatGuard newcomer = guard(true)) {
        assertThat(guard.tryRun(key, runs::incrementAndGet))
            .isInstanceOf(Outcome.AlreadyDone.class);
        assertThat(newcomer.tryRun(key, runs::incrementAndGet))
            .isInstanceOf(Outcome.AlreadyDone.class);
      }
      assertThat(runs).hasValue(1);
    }
  }

  @Test
  void aServerThatFillsUpDuringAnActionRecordsItsSuccess() {
    try (RepeatGuard guard = guard(false)) {
      assertThat(guard.tryRun(key, () -> redis.call("CONFIG", "SET", "maxmemory", 1)))
          .isEqualTo(new Outcome.Ran<>("OK", true));
    }
  }

  @Test
  void aKeyThatIsForbiddenFailsNoOtherInItsBatch() throws IOException {
    redis.call("ACL", "SETUSER", "default", "resetkeys", "~test:*");
    try (RedisProvider provider = (RedisProvider) Calls.open(url)) {
      Calls.wins(provider, "test:held", "token");
      Command forbidden = Command.release("other:key", "token");
      Command renewal = Command.replace("test:held", "token", Calls.entry("token"), Calls.MINUTE);

      provider.send(List.of(forbidden, renewal));

      assertThat(renewal.applied()).isTrue();
      assertThatThrownBy(forbidden::applied).hasMessageContaining("NOPERM");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"+mget", "-mget"})
  void eachKeyOfALargeBatchGetsItsOwnAnswer(String right) throws IOException {
    redis.call("ACL", "SETUSER", "default", right);
    redis.call("RPUSH", "list", "item");
    try (RedisProvider provider = (RedisProvider) Calls.open(url)) {
      List.of("mine", "released").forEach(key -> Calls.wins(provider, key, "token"));
      Calls.wins(provider, "theirs", "token2");
      Calls.wins(provider, "resent", "done");
      List<Command> replaces =
          Stream.of("mine", "resent", "theirs", "free", "list")
              .map(key -> Command.replace(key, "token", Calls.entry("done"), Calls.MINUTE))
              .toList();

      provider.send(
          Stream.concat(replaces.stream(), Stream.of(Command.release("released", "token")))
              .toList());

      assertThat(replaces.subList(0, 4))
          .map(Command::applied)
          .containsExactly(true, true, false, false);
      assertThatThrownBy(replaces.get(4)::applied).isInstanceOf(UnreadableEntryException.class);
      assertThat(Stream.of("mine", "theirs", "free", "released"))
          .map(key -> provider.read(key).map(Entry::token).orElse("none"))
          .containsExactly("done", "token2", "none", "none");
    }
  }

  @Test
  void aServerThatIsWholeGetsOneScriptForABatch() throws IOException {
    try (RedisProvider provider = (RedisProvider) Calls.open(url)) {
      Calls.assertServes(provider);
      redis.call("CONFIG", "RESETSTAT");
      provider.send(List.of(Command.release("one", "token"), Command.release("two", "token")));
      assertThat(Calls.count(redis, "evalsha")).isOne();
    }
  }

  private RepeatGuard guard(boolean runOnStoreFailure) {
    return RepeatGuard.builder()
        .url(url)
        .provider(Client.FACTORY.name())
        .policy(p -> p.withRunOnStoreFailure(runOnStoreFailure))
        .build();
  }
}
