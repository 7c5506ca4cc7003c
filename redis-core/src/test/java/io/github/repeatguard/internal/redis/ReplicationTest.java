package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The cases that take minutes, or a long history of roles, on a real server. */
class ReplicationTest {
  private static final long GRACE = Replication.GRACE.toNanos();
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final String ONLINE = "connected_slaves:1 slave0:ip=h,port=7,state=online,lag=0";
  private static final String SYNCING = "connected_slaves:1 slave0:ip=h,port=7,state=wait_bgsave";
  private static final String ATTACHED_ONCE = "repl_backlog_active:1 cmdstat_psync:calls=1,usec=9";
  private static final String AFTER_A = "second_repl_offset:5 master_replid2:a";

  private final Replication replication = new Replication();

  @Test
  void aMissingReplicaCountsUntilNoFailoverWouldPromoteIt() {
    assertThat(expects(0, "a", ONLINE, ATTACHED_ONCE)).isTrue();
    assertThat(expects(10 * GRACE, "a", ATTACHED_ONCE)).isTrue();
    assertThat(expects(11 * GRACE - 1, "a", ATTACHED_ONCE)).isTrue();
    assertThat(expects(11 * GRACE, "a", ATTACHED_ONCE)).isFalse();
    assertThat(expects(12 * GRACE, "a", ATTACHED_ONCE)).isFalse();
    assertThat(expects(13 * GRACE, "a", ONLINE, ATTACHED_ONCE)).isTrue();
  }

  @Test
  void aFirstReplicaCountsOnlyOnceItsSyncIsDone() {
    assertThat(expects(0, "a", SYNCING, ATTACHED_ONCE)).isFalse();
    assertThat(expects(SECOND, "a", ONLINE, ATTACHED_ONCE)).isTrue();
    assertThat(expects(2 * SECOND, "a", SYNCING, ATTACHED_ONCE)).isTrue();
  }

  @Test
  void aRestartedPrimaryWaitsThroughItsReplicasFullSync() {
    expects(0, "a", "run_id:one", ONLINE, ATTACHED_ONCE);

    assertThat(expects(5 * SECOND, "b", "run_id:two uptime_in_seconds:2")).isTrue();
    assertThat(expects(6 * SECOND, "c", "run_id:two", SYNCING, ATTACHED_ONCE)).isTrue();
  }

  @Test
  void aReplicaThatIsPromotedBehindTheSameAddressServesAlone() {
    expects(0, "a", "run_id:one", ONLINE, ATTACHED_ONCE);

    assertThat(expects(5 * SECOND, "b", "run_id:two uptime_in_seconds:60", AFTER_A)).isFalse();
  }

  @Test
  void replicasFromAnEarlierTermDoNotCountAfterAPromotionThatWasSeen() {
    Info promoted = info("b", AFTER_A, ATTACHED_ONCE);

    assertThat(replication.expectsReplica(promoted, true, 0)).isFalse();
    assertThat(new Replication().expectsReplica(promoted, false, 0)).isTrue();
  }

  private boolean expects(long now, String term, String... fields) {
    return replication.expectsReplica(info(term, fields), false, now);
  }

  private static Info info(String term, String... fields) {
    String text = "master_replid:" + term + " " + String.join(" ", fields);
    return new Info(List.of(text.replace(" ", "\r\n").getBytes(US_ASCII)));
  }
}
