package io.github.repeatguard.spring.advice;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.scheduling.annotation.Scheduled;

class FiringsTest {
  private static Firings of(Map<String, ?> attributes) {
    return new Firings(
        List.of(MergedAnnotation.of(Scheduled.class, attributes).synthesize()), text -> text);
  }

  @ParameterizedTest
  @CsvSource({
    "*/2 * * * * *, UTC, 2027-03-01T10:00:02.003Z, 2027-03-01T10:00:02Z",
    "*/2 * * * * *, UTC, 2027-03-01T10:00:01.990Z, 2027-03-01T10:00:02Z",
    "*/2 * * * * *, UTC, 2027-03-01T10:00:03.500Z, 2027-03-01T10:00:02Z",
    "0 0 3 * * *, Europe/Oslo, 2027-07-01T09:30:00Z, 2027-07-01T01:00:00Z",
    "* * 3 * * *, UTC, 2027-07-01T20:00:00Z, 2027-07-01T03:59:59Z",
    "0 0 0 29 2 *, UTC, 2027-07-01T00:00:00Z, 2024-02-29T00:00:00Z"
  })
  void aCallThatIsEarlyOrLateBelongsToItsFiring(
      String cron, String zone, Instant now, Instant firing) {
    assertThat(of(Map.of("cron", cron, "zone", zone)).at(now).start()).isEqualTo(firing);
  }

  @Test
  void aRateThatWobblesAroundABoundaryLosesNoRun() {
    Firings firings = of(Map.of("fixedRate", 1000L));
    assertThat(
            LongStream.of(10_001, 10_999, 12_001, 12_998, 13_999)
                .mapToObj(now -> firings.at(Instant.ofEpochMilli(now)).start().getEpochSecond()))
        .containsExactly(10L, 11L, 12L, 13L, 14L);
  }

  @Test
  void aJobWithNoPeriodHasNoFiring() {
    assertThat(of(Map.of("initialDelay", 5L)).at(Instant.now())).isNull();
    assertThat(of(Map.of("cron", "-")).at(Instant.now())).isNull();
  }
}
