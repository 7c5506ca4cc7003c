package io.github.repeatguard.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RedisFailoverTest {
  @Test
  void nothingRunsTwiceWhenAReplicaThatWasCutOffTakesOver() {
    List<Row> rows = Trial.run(Case.JEDIS_CLUSTER, 4000, ReplicatedRedis.CUT_OFF::equals);

    assertThat(rows).hasSize(1);
    Row row = rows.get(0);
    assertThat(row.failures()).isEmpty();
    assertThat(row.doubleRuns()).isEmpty();
    assertThat(row.tally().requests()).isGreaterThanOrEqualTo(4000);
    assertThat(row.tally().longestWait()).as("callers met the outage").isGreaterThan(2000);
  }
}
