package io.github.repeatguard.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import io.github.repeatguard.testsupport.Loopback;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;

class HazelcastClientTckTest extends LockProviderTck {
  private final Clusters clusters = new Clusters();
  private final int port = Loopback.freePort();
  private final IMap<String, Object> map =
      clusters.member(port, config -> {}).getMap(HazelcastLockProvider.DEFAULT_MAP);

  @AfterEach
  void close() {
    clusters.close();
  }

  @Override
  protected LockProvider newProvider() {
    return new HazelcastLockProviderFactory().create(Clusters.url(port));
  }

  /** With the default routing, a client would learn the member's address and pass by the proxy. */
  @Override
  protected Optional<String> url() {
    return Optional.of(Clusters.url(port) + "?routing=single");
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) {
    return OptionalLong.of(map.keySet().stream().filter(key -> key.startsWith(keyPrefix)).count());
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    HazelcastInstance client = clusters.client(port, config -> {});
    return Optional.of(
        new BorrowedClient(() -> HazelcastLockProvider.of(client), client::shutdown));
  }

  @Override
  protected Optional<AutoCloseable> breakKey(String key) {
    map.set(
        key, GenericRecordBuilder.compact("Foreign").setInt64("expiresAt", Long.MAX_VALUE).build());
    return Optional.of(() -> map.delete(key));
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }
}
