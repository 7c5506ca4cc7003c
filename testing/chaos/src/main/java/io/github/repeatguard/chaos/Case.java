package io.github.repeatguard.chaos;

import java.util.Locale;

/** A store and the provider that reaches it. */
enum Case {
  JEDIS_CLUSTER("Redis Cluster, Jedis", "redis"),
  REDISSON_CLUSTER("Redis Cluster, Redisson", "redisson"),
  JEDIS_SENTINEL("Redis Sentinel, Jedis", "redis"),
  REDISSON_SENTINEL("Redis Sentinel, Redisson", "redisson"),
  REDIS_WITHOUT_AOF("One Redis with no AOF, Jedis", "redis"),
  ZOOKEEPER("ZooKeeper", "zookeeper"),
  HAZELCAST("Hazelcast", "hazelcast"),
  POSTGRESQL("PostgreSQL", "jdbc"),
  MARIADB("MariaDB", "jdbc"),
  H2("H2", "jdbc"),
  KAFKA_POSTGRESQL("Kafka, keys in PostgreSQL", "jdbc"),
  KAFKA_REDIS("Kafka, keys in Redis", "redis");

  private final String title;
  private final String provider;

  Case(String title, String provider) {
    this.title = title;
    this.provider = provider;
  }

  /** Returns its name on the command line. */
  String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String title() {
    return title;
  }

  String provider() {
    return provider;
  }

  boolean hasKafka() {
    return this == KAFKA_POSTGRESQL || this == KAFKA_REDIS;
  }

  Deployment start() throws Exception {
    return switch (this) {
      case JEDIS_CLUSTER, REDISSON_CLUSTER -> new RedisClusterDeployment();
      case JEDIS_SENTINEL, REDISSON_SENTINEL -> new RedisSentinelDeployment();
      case REDIS_WITHOUT_AOF -> new LoneRedis();
      case ZOOKEEPER -> new ZooKeeperEnsemble();
      case HAZELCAST -> new HazelcastCluster();
      case POSTGRESQL -> Database.postgresql();
      case MARIADB -> Database.mariadb();
      case H2 -> new LoneH2();
      case KAFKA_POSTGRESQL, KAFKA_REDIS ->
          throw new IllegalStateException("KafkaTrial starts its own servers");
    };
  }
}
