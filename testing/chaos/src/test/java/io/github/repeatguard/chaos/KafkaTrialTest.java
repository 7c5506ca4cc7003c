package io.github.repeatguard.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KafkaTrialTest {
  @Test
  void oneRowForEachMessageHolds() {
    assertThat(failuresOfTwo(Map.of(0, List.of("a"), 1, List.of("b")))).isEmpty();
  }

  @Test
  void aLostMessageFailsThoughASecondRowMakesUpTheCount() {
    assertThat(failuresOfTwo(Map.of(0, List.of("a", "b"))))
        .containsExactly("messages lost: 1", "a payment has more than one row");
  }

  private static List<String> failuresOfTwo(Map<Integer, List<String>> rows) {
    return KafkaTrial.judge("store", "fault", Tally.NONE, 2, rows).failures();
  }
}
