package io.github.repeatguard.benchmarks;

import static io.github.repeatguard.benchmarks.Payments.KEYS;
import static io.github.repeatguard.benchmarks.Payments.pay;

import io.github.repeatguard.RepeatGuard;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Times {@code tryRunAll} from one thread, as a consumer of messages calls it. */
final class BatchCost {
  private static final int SIZE = 100;

  private BatchCost() {}

  static void run(Bench bench) throws Exception {
    try (RepeatGuard guard = bench.guard(bench.site.provider).build()) {
      if (bench.site.isSql()) {
        inTransactions(bench, guard);
      } else {
        onRedis(bench, guard);
      }
    }
  }

  private static void inTransactions(Bench bench, RepeatGuard guard) throws Exception {
    try (SqlField field = new SqlField(bench.site, bench.server().url())) {
      Payments payments = new Payments(bench.site, field);
      Turns turns = new Turns(bench, Part.BATCHES, SIZE, payments::takeCount);
      turns.addExtra(Turns.UNGUARDED, payments.inTransaction(Payments::pay));
      turns.add(
          Payments.INBOX,
          payments.inTransaction((db, all) -> pay(db, payments.enterEach(db, all))));
      if (bench.site.isPostgresOrMariaDb()) {
        turns.add(
            Payments.INBOX + ", one statement",
            payments.inTransaction((db, all) -> pay(db, payments.enterAll(db, all))));
      }
      turns.add(
          Contender.REPEATGUARD,
          payments.inTransaction(
              (db, all) -> guard.within(db).tryRunAll(KEYS, all, fresh -> pay(db, fresh))));
      race(turns, field, new Turns.Target(Payments.INBOX, 2));
    }
  }

  private static void onRedis(Bench bench, RepeatGuard guard) throws Exception {
    try (RedisField field = new RedisField(bench.server().url())) {
      LongAdder runs = new LongAdder();
      Contender.Guard lock = field.shedLock();
      Turns turns = new Turns(bench, Part.BATCHES, SIZE, runs::sumThenReset);
      turns.add(
          Contender.SHEDLOCK,
          all -> {
            for (Request request : all) {
              lock.tryRun(request, runs::increment);
            }
          });
      turns.add(
          Contender.REPEATGUARD,
          all -> guard.tryRunAll(KEYS, all, fresh -> runs.add(fresh.size())));
      race(turns, field, new Turns.Target(Contender.SHEDLOCK, 10));
    }
  }

  private static void race(Turns turns, Field field, Turns.Target target) throws Exception {
    turns.race(Load.ONE, Contender.REPEATGUARD, List.of(target));
    field.clear(Contender.REPEATGUARD);
  }
}
