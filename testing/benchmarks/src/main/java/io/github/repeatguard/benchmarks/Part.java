package io.github.repeatguard.benchmarks;

import java.util.Locale;

/** The parts of the benchmark, in the order in which they run on a store. */
enum Part {
  RACE("Throughput"),
  TRANSACTIONS("Transactions"),
  BATCHES("Batches of 100"),
  LISTENERS("Kafka listeners"),
  STEADY("A steady load, with the purge running"),
  ROWS("Many live rows"),
  HOLD("Many keys held at once"),
  HEAP("Heap over many calls"),
  FEATURES("Cost of each feature"),
  STARTUP("Start-up"),
  REPLICA("Confirmation on a Redis replica"),
  KEYS("Keys"),
  FILTER("The filters");

  final String title;

  Part(String title) {
    this.title = title;
  }

  /** Whether it is part of a whole run. Any other runs only by name. */
  boolean isUsual() {
    return sharesJvm() || this == LISTENERS;
  }

  /** Whether it shares a JVM and a server with the like parts on a store. */
  boolean sharesJvm() {
    return this == RACE || this == TRANSACTIONS || this == BATCHES;
  }

  boolean runsOn(Site site) {
    return switch (this) {
      case RACE, HOLD -> site != Site.MEMORY && site != Site.MYSQL;
      case TRANSACTIONS -> site.isSql();
      case BATCHES -> site.isSql() || site == Site.REDIS;
      case LISTENERS -> site == Site.POSTGRESQL;
      case STEADY -> site.isPostgresOrMariaDb();
      case ROWS -> site == Site.POSTGRESQL;
      case HEAP -> site == Site.MEMORY || site == Site.REDIS;
      case FEATURES -> site == Site.MEMORY || site == Site.REDIS || site == Site.POSTGRESQL;
      case REPLICA -> site == Site.REDIS;
      case KEYS, FILTER -> site == Site.MEMORY;
      case STARTUP -> true;
    };
  }

  void run(Bench bench) throws Exception {
    switch (this) {
      case RACE -> Race.run(bench);
      case TRANSACTIONS -> TransactionCost.run(bench);
      case BATCHES -> BatchCost.run(bench);
      case LISTENERS -> ListenerCost.run(bench);
      case STEADY -> SteadyLoad.run(bench);
      case ROWS -> ManyRows.run(bench);
      case HOLD -> Holding.run(bench);
      case HEAP -> HeapGrowth.run(bench);
      case FEATURES -> FeatureCost.run(bench);
      case STARTUP -> StartUp.run(bench);
      case REPLICA -> ReplicaCost.run(bench);
      case KEYS -> KeyCost.run(bench);
      case FILTER -> FilterCost.run(bench);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
