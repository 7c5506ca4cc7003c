package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.Transactions.End;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Keys that follow a transaction or join it, and the ways out of a doubt. */
final class TransactionFeatures implements AutoCloseable {
  private static final Codec<byte[]> BYTES = Codec.bytes();
  private static final byte[] RECEIPT = new byte[100];

  private final AtomicReference<@Nullable Consumer<End>> onEnd = new AtomicReference<>();
  private final RepeatGuard guard;

  /** Is always in a transaction, which costs nothing and ends as the benchmark says. */
  private final RepeatGuard following;

  TransactionFeatures(RepeatGuard guard, RepeatGuard.Builder onSameStore) {
    this.guard = guard;
    this.following =
        onSameStore
            .policy(policy -> policy.withWindow(Duration.ofSeconds(5)))
            .transactions(ended -> onEnd.compareAndSet(null, ended))
            .build();
  }

  void addTo(Catalog catalog) {
    RepeatGuard once = guard.with(policy -> policy.withAtMostOnce(true));
    catalog.first("at most once", request -> once.tryRun(request.key(), () -> true));
    catalog.first(
        "recover, with no doubt",
        request -> guard.tryRun(request.key(), BYTES, () -> RECEIPT, Optional::empty));
    catalog.fresh("following a commit", request -> follow(request, End.COMMITTED));
    catalog.fresh(
        "a doubt, then markDone",
        request -> Calls.check(guard.markDone(follow(request, End.UNKNOWN)), "There was no doubt"));
    catalog.fresh(
        "a doubt, then recover",
        request ->
            Calls.expect(
                Outcome.Replayed.class,
                guard.tryRun(
                    follow(request, End.UNKNOWN),
                    BYTES,
                    () -> RECEIPT,
                    () -> Optional.of(RECEIPT))));
  }

  /** Each call includes its commit. */
  void addJoinedTo(Catalog catalog, DataSource pool) {
    catalog.fresh(
        "within a transaction",
        request -> join(pool, view -> ran(view.tryRun(request.key(), () -> true))));
    for (int size : Features.RESULT_SIZES) {
      byte[] result = Features.randomBytes(size);
      catalog.fresh(
          "within a transaction, replay of " + Units.bytes(size),
          request -> join(pool, view -> ran(view.tryRun(request.key(), BYTES, () -> result))));
    }
    for (int size : Features.BATCH_SIZES) {
      catalog.add(
          "within a transaction, tryRunAll of %,d".formatted(size),
          () -> n -> join(pool, view -> Calls.batch(view, size)));
    }
  }

  private Key follow(Request request, End end) {
    Key key = request.key();
    ran(following.tryRun(key, () -> true));
    requireNonNull(onEnd.getAndSet(null)).accept(end);
    return key;
  }

  private void join(DataSource pool, Consumer<RepeatGuard> calls) throws SQLException {
    try (Connection db = pool.getConnection()) {
      db.setAutoCommit(false);
      calls.accept(guard.within(db));
      db.commit();
    }
  }

  private static void ran(Outcome<?> outcome) {
    Calls.expect(Outcome.Ran.class, outcome);
  }

  @Override
  public void close() {
    following.close();
  }
}
