package io.github.repeatguard.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.Step.Stored;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentWritesTest {
  private static final Stored<Integer> STORED = new Stored<>(new Entry("a", new byte[0]), 0, 0);

  private final RecentWrites<Integer> recent = new RecentWrites<>();

  @Test
  void recordsThatWereNeverSettledGiveWayToNewOnes() {
    IntStream.range(0, 200_000).forEach(i -> recent.put("abandoned" + i, STORED));
    IntStream.range(0, 2_000).forEach(i -> recent.put("running" + i, STORED));

    assertThat(remembered("running", 2_000)).isEqualTo(2_000);
    assertThat(remembered("abandoned", 200_000)).isLessThan(33_000);
  }

  @Test
  void aRecordIsGivenOnceAndForItsOwnTokenOnly() {
    recent.put("key", STORED);

    assertThat(recent.take("key", "b")).isNull();
    assertThat(recent.take("key", "a")).isSameAs(STORED);
    assertThat(recent.take("key", "a")).isNull();
  }

  @Test
  void aLargeValueIsNotKept() {
    recent.put("key", new Stored<>(new Entry("a", new byte[1024]), 0, 0));

    assertThat(recent.take("key", "a")).isNull();
  }

  private long remembered(String prefix, int count) {
    return IntStream.range(0, count).filter(i -> recent.take(prefix + i, "a") != null).count();
  }
}
