package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InMemoryLockProviderTest extends LockProviderTck {
  private final InMemoryLockProvider store = new InMemoryLockProvider();

  @Override
  protected LockProvider newProvider() {
    return store.newClient();
  }

  @Override
  protected Duration purgeTime() {
    return Duration.ofSeconds(10);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  /** The store counts only all of its keys, so this rule has it to itself. */
  @Test
  void releasedAndExpiredEntriesLeaveTheStore() throws Exception {
    LockProviderTck counting =
        new LockProviderTck() {
          @Override
          protected LockProvider newProvider() {
            return store.newClient();
          }

          @Override
          protected OptionalLong storedEntries(String keyPrefix) {
            return OptionalLong.of(store.size());
          }
        };
    assertThat(Session.run(counting, Set.of(Rule.PURGED)).verdicts())
        .extracting(Verdict::status)
        .containsExactly(Verdict.Status.PASSED);
  }
}
