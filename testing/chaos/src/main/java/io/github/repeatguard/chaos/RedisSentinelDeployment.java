package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.RedisNode;
import io.github.repeatguard.testsupport.RedisSentinel;
import java.util.List;

/** A primary, one replica and three sentinels. */
final class RedisSentinelDeployment extends ReplicatedRedis {
  private final RedisSentinel watched = RedisSentinel.start();

  @Override
  public String url() {
    return watched.url();
  }

  @Override
  List<RedisNode> nodes() {
    return watched.nodes();
  }

  @Override
  RedisNode primary() {
    return watched.primary();
  }

  @Override
  void killPrimary() {
    watched.killPrimary();
  }

  @Override
  void heal() {
    watched.heal();
  }

  @Override
  public void close() {
    watched.close();
  }
}
