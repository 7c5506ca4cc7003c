package io.github.repeatguard.internal.redis;

import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;

class ContractTest extends LockProviderTck {
  /** KEYS hides expired entries that still take up room, so it counts only when there are none. */
  private static final String COUNT =
      "return redis.call('DBSIZE') == #redis.call('KEYS', '*') and #redis.call('KEYS', ARGV[1])";

  @AutoClose private static final RedisNode REDIS = RedisNode.start(Calls.PLAIN);

  @Override
  protected LockProvider newProvider() {
    return Calls.open(REDIS.server().url());
  }

  @Override
  protected Optional<String> url() {
    return Optional.of(REDIS.server().url());
  }

  @Override
  protected Optional<String> providerName() {
    return Optional.of(Client.FACTORY.name());
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) {
    Callable<Long> count = () -> (Long) REDIS.call("EVAL", COUNT, 0, keyPrefix + "*");
    return OptionalLong.of(await().atMost(purgeTime()).until(count, Objects::nonNull));
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    Borrowed client = Client.standalone(REDIS.port());
    return Optional.of(new BorrowedClient(client::provider, client));
  }

  @Override
  protected Optional<AutoCloseable> breakKey(String key) {
    REDIS.call("RPUSH", key, "a list");
    return Optional.of(() -> REDIS.call("DEL", key));
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }
}
