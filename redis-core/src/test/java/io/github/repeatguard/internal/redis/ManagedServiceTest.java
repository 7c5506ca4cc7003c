package io.github.repeatguard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.RedisNode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mocks of what services and proxies are known to reply, in front of real servers. */
class ManagedServiceTest {
  private static final String ELASTICACHE_SERVERLESS =
      "redis_version:7.1 redis_mode:cluster arch_bits:64 run_id:0 role:master connected_slaves:1"
          + " slave0:ip=cache.invalid,port=6380,state=online,offset=0,lag=0 cluster_enabled:1";
  private static final String AZURE_MANAGED_REDIS =
      "redis_version:7.4.3 redis_mode:standalone maxmemory_policy:noeviction aof_enabled:0 role:master"
          + " connected_slaves:1 slave0:ip=0.0.0.0,port=0,state=online,offset=0,lag=0";

  @AutoClose private static final RedisNode FIRST = RedisNode.start(Calls.PLAIN);
  @AutoClose private static final RedisNode SECOND = RedisNode.start(Calls.PLAIN);

  @Test
  void elastiCacheServerlessIsRefusedOnceWithEveryOptionThatItNeeds() throws IOException {
    try (MockService service = service(ELASTICACHE_SERVERLESS, wait -> unknown("wait"))) {
      assertThatThrownBy(() -> Calls.open(service.url()))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              "refuses WAIT", "whether it evicts", "add ?replicas=0&accept-eviction=true to");
      assertThatThrownBy(() -> Calls.open(service.url() + "?replicas=0"))
          .hasMessageContaining("add ?accept-eviction=true to");

      try (LockProvider provider = Calls.open(service.url() + "?replicas=0&accept-eviction=true")) {
        Calls.assertServes(provider);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "?replicas=1"})
  void azureManagedRedisConfirmsOnTheReplicaWhoseAddressItHides(String options) throws IOException {
    List<List<String>> waits = new CopyOnWriteArrayList<>();
    try (MockService service = service(AZURE_MANAGED_REDIS, wait -> waits.add(wait) ? 1L : 0L);
        LockProvider provider = Calls.open(service.url() + options)) {
      provider.read("key");
      waits.clear();
      Calls.assertServes(provider);
      assertThat(waits).hasSize(3).containsOnly(List.of("WAIT", "1", "1500"));
    }
  }

  @Test
  void aFactThatIsNotReportedIsNotSafe() throws IOException {
    try (MockService service = service("redis_version:7.2.4", wait -> 1L)) {
      assertThatThrownBy(() -> Calls.open(service.url()))
          .hasMessageContaining("add ?replicas=0&accept-eviction=true&accept-loss=true to");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void behindAProxyThatRoutesAScriptByItsFirstKeyEveryEntryIsOnItsOwnServer(boolean passesInfoOn)
      throws IOException {
    Function<List<String>, Object> proxy =
        command -> {
          if (command.get(0).equals("INFO") && !passesInfoOn) {
            throw new IllegalStateException("unsupported command 'info'");
          }
          int keyAt = command.get(0).startsWith("EVAL") ? 3 : 1;
          return serverOf(keyAt < command.size() ? command.get(keyAt) : "").call(command.toArray());
        };
    try (MockService service = new MockService(proxy);
        LockProvider provider =
            Calls.open(service.url() + "?replicas=0&accept-eviction=true&accept-loss=true")) {
      Calls.inParallel(
          64,
          () -> {
            String key = Calls.freshKey();
            assertThat(Calls.wins(provider, key, "first")).isTrue();
            assertThat(provider.replace(key, "first", Calls.entry("done"), Calls.MINUTE)).isTrue();
            assertThat(serverOf(key).text("GET", key)).startsWith("done:");
          });
    }
  }

  @Test
  void aServiceThatLooksWholeAndRefusesAScriptAcrossItsShardsGetsOneKeyInEach() throws IOException {
    Function<List<String>, Object> sharded =
        command -> {
          if (command.get(0).startsWith("EVAL") && Integer.parseInt(command.get(2)) > 1) {
            throw new IllegalStateException(
                "CROSSSLOT Keys in request don't hash to the same slot");
          }
          return FIRST.call(command.toArray());
        };
    try (MockService service = new MockService(sharded);
        RedisProvider provider = (RedisProvider) Calls.open(service.url())) {
      List<Command> batch =
          List.of(Command.release("one", "token"), Command.release("two", "token"));
      provider.send(batch);
      assertThat(batch).noneMatch(Command::applied);
    }
  }

  private static RedisNode serverOf(String key) {
    return key.hashCode() % 2 == 0 ? FIRST : SECOND;
  }

  private static MockService service(String info, Function<List<String>, Object> wait)
      throws IOException {
    return new MockService(
        command ->
            switch (command.get(0)) {
              case "INFO" -> info.replace(" ", "\r\n");
              case "WAIT" -> wait.apply(command);
              default -> FIRST.call(command.toArray());
            });
  }

  private static Object unknown(String command) {
    throw new IllegalStateException(
        "ERR unknown command '" + command + "', with args beginning with:");
  }
}
