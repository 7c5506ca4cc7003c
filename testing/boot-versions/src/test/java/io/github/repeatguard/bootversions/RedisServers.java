package io.github.repeatguard.bootversions;

import io.github.repeatguard.testsupport.LocalServer;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisCluster;
import io.github.repeatguard.testsupport.RedisNode;
import java.util.Map;

/** One of each kind of deployment for the whole JVM, which ends them as it exits. */
final class RedisServers {
  static final RedisNode PRIMARY = RedisNode.start(RedisNode.Settings.of(Map.of()));
  static final LocalServer SENTINEL =
      LocalServer.redis()
          .arguments("--sentinel")
          .option("sentinel monitor", "main " + Loopback.HOST + " " + PRIMARY.port() + " 1")
          .start();
  static final RedisCluster CLUSTER = RedisCluster.start();

  private RedisServers() {}

  static String at(int port) {
    return Loopback.HOST + ":" + port;
  }

  static int clusterPort() {
    return CLUSTER.nodes().get(0).port();
  }
}
