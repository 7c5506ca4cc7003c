package io.github.repeatguard.benchmarks;

import java.util.Locale;

/** The parts of the benchmark, in the order in which they run on a store. */
enum Part {
  RACE("Throughput"),
  TRANSACTIONS("Transactions"),
  BATCHES("Batches of 100"),
  LISTENERS("Kafka listeners"),
  HOLD("Many keys held at once"),
  HEAP("Heap over many calls"),
  FEATURES("Cost of each feature"),
  STARTUP("Start-up"),
  FULL("A full store"),
  REPLICA("Confirmation on a Redis replica"),
  KEYS("Keys"),
  FILTER("The filters");

  final String title;

  Part(String title) {
    this.title = title;
  }

  boolean runsOn(Site site) {
    return switch (this) {
      case RACE, HOLD, FULL -> site != Site.MEMORY && site != Site.MYSQL;
      case TRANSACTIONS -> site.isSql();
      case BATCHES -> site.isSql() || site == Site.REDIS;
      case LISTENERS -> site == Site.POSTGRESQL;
      case HEAP, FEATURES -> site == Site.MEMORY || site == Site.REDIS;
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
      case HOLD -> Holding.run(bench);
      case HEAP -> HeapGrowth.run(bench);
      case FEATURES -> FeatureCost.run(bench);
      case STARTUP -> StartUp.run(bench);
      case FULL -> FullStore.run(bench);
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
