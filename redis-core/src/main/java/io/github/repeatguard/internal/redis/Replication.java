package io.github.repeatguard.internal.redis;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Decides from successive inspections of one primary whether it has a replica that a failover could
 * promote.
 *
 * <p>A replica that is cut off still counts, because it can be promoted without the writes that it
 * missed. A primary that has had no replica since its own promotion has no such rival, so it serves
 * alone.
 *
 * <p>A term is one server's unbroken time as a primary, which Redis names by a replication id.
 */
final class Replication {
  /**
   * How long a missing replica counts. With their default settings, Sentinel promotes none that was
   * cut off for over 300 s, and Cluster none that was cut off for over 160 s.
   */
  static final Duration GRACE = Duration.ofMinutes(6);

  // All guarded by this.
  private String term = "";
  private String runId = "";
  private long inspectedAt;
  private long attachmentsSeen;
  private boolean expected;
  private boolean missing;
  private long missingSince;

  /**
   * Takes in what the primary reports, and returns whether a replica must confirm its writes.
   *
   * @param justPromoted whether this provider recently saw the primary that this one succeeds
   */
  synchronized boolean expectsReplica(Info info, boolean justPromoted, long now) {
    if (!info.term().equals(term)) {
      expected = expected && keepsItsReplicas(info, now);
      missing &= expected;
      // The count spans the life of the process, which may have been a primary before.
      attachmentsSeen = justPromoted ? info.attachments() : 0;
      term = info.term();
    }
    runId = info.field("run_id");
    inspectedAt = now;

    boolean online = info.replicasOnline() > 0;
    boolean cameAndLeftUnseen =
        info.number("connected_slaves") == 0
            && info.keepsBacklog()
            && info.attachments() > attachmentsSeen;
    if (online || cameAndLeftUnseen) {
      expected = true;
      attachmentsSeen = info.attachments();
    }
    if (online || !expected) {
      missing = false;
    } else if (!missing) {
      missing = true;
      missingSince = now;
    } else if (now - missingSince >= GRACE.toNanos()) {
      expected = false;
      missing = false;
    }
    return expected;
  }

  /** Returns whether a new term began without a promotion, so that the old replicas still count. */
  private boolean keepsItsReplicas(Info info, long now) {
    String former = info.formerTerm();
    if (info.field("run_id").equals(runId)) {
      // Redis begins a term when it creates its backlog for a returning replica, and also when it
      // frees the backlog because it has given up on them all.
      return former.isEmpty() && info.keepsBacklog();
    }
    // A replica that was promoted behind the same address was already up at the last inspection.
    long uptime = info.number("uptime_in_seconds");
    boolean restarted =
        uptime <= TimeUnit.NANOSECONDS.toSeconds(now - inspectedAt) + 1
            && uptime < GRACE.toSeconds();
    return restarted && (former.isEmpty() || former.equals(term));
  }
}
