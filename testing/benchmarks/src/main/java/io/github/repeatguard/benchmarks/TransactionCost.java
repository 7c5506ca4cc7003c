package io.github.repeatguard.benchmarks;

import static io.github.repeatguard.benchmarks.Payments.KEYS;
import static io.github.repeatguard.benchmarks.Payments.pay;

import io.github.repeatguard.RepeatGuard;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Times a transaction with one insert, under each way of guarding it. */
final class TransactionCost {
  private static final List<Turns.Target> TARGETS =
      List.of(new Turns.Target(Payments.INBOX, 0.9), new Turns.Target(Contender.SHEDLOCK, 2));

  private TransactionCost() {}

  static void run(Bench bench) throws Exception {
    try (SqlField field = new SqlField(bench.site, bench.server().url());
        RepeatGuard guard = bench.guard(bench.site.provider).build();
        RepeatGuard meetsRepeats = bench.guard(bench.site.provider).build()) {
      Payments payments = new Payments(bench.site, field);
      Turns turns = new Turns(bench, Part.TRANSACTIONS, 1, payments::takeCount);
      turns.addExtra(Turns.UNGUARDED, payments.inTransaction(Payments::pay));
      turns.add(
          Payments.INBOX,
          payments.inTransaction((db, one) -> pay(db, payments.enterEach(db, one))));
      turns.add(Contender.REPEATGUARD, guarded(guard, payments));
      turns.add(Contender.SHEDLOCK, shedLock(field, payments));
      // A provider may change its ways once it has met a repeat, so this has a guard of its own.
      turns.addExtra(
          Contender.REPEATGUARD + " with 1% repeats", repeating(guarded(meetsRepeats, payments)));

      // A lone caller is the most sensitive to code that is not compiled yet, so it comes last.
      for (Load load : List.of(Load.SERVLET, Load.ONE)) {
        if (bench.options.loads().contains(load)) {
          turns.race(load, Contender.REPEATGUARD, TARGETS);
        }
      }
      field.clear(Contender.REPEATGUARD);
    }
  }

  private static Turns.Way guarded(RepeatGuard guard, Payments payments) {
    return payments.inTransaction(
        (db, one) -> guard.within(db).tryRun(KEYS.keyOf(one.get(0)), () -> pay(db, one)));
  }

  private static Turns.Way repeating(Turns.Way way) {
    AtomicLong calls = new AtomicLong();
    return one -> {
      way.handle(one);
      if (calls.incrementAndGet() % 100 == 0) {
        way.handle(one);
      }
    };
  }

  private static Turns.Way shedLock(SqlField field, Payments payments) {
    field.createTables();
    Contender.Guard lock = field.shedLock(payments.pool);
    Turns.Way unguarded = payments.inTransaction(Payments::pay);
    return one ->
        lock.tryRun(
            one.get(0),
            () -> {
              try {
                unguarded.handle(one);
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
  }
}
