package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.RedisCluster;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.ArrayList;
import java.util.List;

/** Three primaries with a replica each. */
final class RedisClusterDeployment extends ReplicatedRedis {
  private static final int LAST_SLOT = RedisCluster.SLOTS - 1;

  private final RedisCluster cluster = RedisCluster.start();

  @Override
  public String url() {
    return cluster.url();
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(super.faults());
    faults.add(1, new Fault("resharding of 1,000 slots", () -> cluster.reshard(0, 999, primary())));
    return faults;
  }

  @Override
  List<RedisNode> nodes() {
    return cluster.nodes();
  }

  @Override
  RedisNode primary() {
    return cluster.primaryOf(LAST_SLOT);
  }

  @Override
  void killPrimary() {
    cluster.killPrimaryOf(LAST_SLOT);
  }

  @Override
  void heal() {
    cluster.heal();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
