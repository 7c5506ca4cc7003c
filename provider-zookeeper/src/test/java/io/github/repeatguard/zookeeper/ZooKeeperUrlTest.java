package io.github.repeatguard.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProviderFactory;
import java.time.Duration;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZooKeeperUrlTest {
  private final LockProviderFactory factory =
      ServiceLoader.load(LockProviderFactory.class).stream()
          .map(ServiceLoader.Provider::get)
          .filter(found -> found.name().equals("zookeeper"))
          .findAny()
          .orElseThrow();

  @Test
  void aUrlAsPeopleTypeItReachesTheSameEntries() {
    Entry entry = new Entry("a", new byte[0]);
    try (Tree tree = new Tree()) {
      String typed = " ZooKeeper://" + Tree.address() + " , " + Tree.address() + tree.root + "/ ";
      tree.provider().acquire("key", entry, Duration.ofHours(1));

      assertThat(factory.accepts(typed)).isTrue();
      assertThat(factory.accepts("redis://127.0.0.1")).isFalse();
      assertThat(tree.provider(typed).read("key")).contains(entry);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "zookeeper://u:s3cret@%s/zookeeper/x, outside /zookeeper",
    "zookeeper://u:s3cret@%s/a b, no spaces",
    "zookeeper://u:s3cret@%s/a//b, empty node name",
    "zookeeper://:s3cret@%s/a, both a user and a password",
    "zookeeper://u:s3cret@%s/a?ttl=5, unknown option"
  })
  void aBadUrlIsRefusedWithTheReasonAndNoPassword(String url, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> factory.create(url.formatted(Tree.address())))
        .withMessageContaining(reason)
        .withMessageNotContaining("s3cret");
  }
}
