package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.RedisNode;
import java.util.List;

/** The faults that Redis Cluster and Sentinel share. Every node has an append-only file. */
abstract class ReplicatedRedis implements Deployment {

  static final String CUT_OFF = "replica cut off for 2 s, then primary killed";

  abstract List<RedisNode> nodes();

  /** Returns the primary that the faults strike. */
  abstract RedisNode primary();

  /** Kills that primary, and waits until its replica has taken over. */
  abstract void killPrimary();

  /** Brings back what is dead or cut off, and waits until the replicas are in sync. */
  abstract void heal();

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault("script cache flushed, 10 times", this::flushScripts),
        new Fault("primary killed", this::failOver),
        new Fault(CUT_OFF, this::failOverToStaleReplica),
        new Fault("primary crashed and restarted at once", this::restart));
  }

  private void flushScripts() throws InterruptedException {
    for (int i = 0; i < 10; i++) {
      nodes().forEach(node -> node.call("SCRIPT", "FLUSH"));
      Thread.sleep(100);
    }
  }

  private void failOver() {
    killPrimary();
    heal();
  }

  /** Whatever the primary grants in the gap is lost, so it must grant nothing. */
  private void failOverToStaleReplica() throws InterruptedException {
    nodes().stream().filter(primary()::isFollowedBy).findAny().orElseThrow().cutOff();
    Thread.sleep(2000);
    failOver();
  }

  private void restart() {
    primary().server().restart();
    heal();
  }
}
