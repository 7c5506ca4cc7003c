package io.github.repeatguard.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.LockProviderTck;
import io.github.repeatguard.testsupport.Loopback;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * The rules that an embedded member could break by itself. No proxy fits between it and its map.
 */
class HazelcastMemberTckTest extends LockProviderTck {
  private static final String RULES = "repeatguard.tck.rules";

  private final Clusters clusters = new Clusters();
  private final int port = Loopback.freePort();
  private final HazelcastInstance member = clusters.member(port, config -> {});
  private final String rulesBefore = System.getProperty(RULES, "");

  @BeforeEach
  void pickRules() {
    System.setProperty(RULES, "1.1,1.2,1.5,1.6,2,3.1,3.4,4,5.4,5.5");
  }

  @AfterEach
  void close() {
    System.setProperty(RULES, rulesBefore);
    clusters.close();
  }

  @Override
  protected LockProvider newProvider() {
    return HazelcastLockProvider.of(member);
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    return Optional.of(new BorrowedClient(this::newProvider, () -> {}));
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }
}
