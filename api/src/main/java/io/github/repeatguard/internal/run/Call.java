package io.github.repeatguard.internal.run;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.claim.Answer;
import io.github.repeatguard.internal.claim.Bid;
import io.github.repeatguard.internal.claim.Gate;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.store.Doubt;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Store;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a front door: the transaction that it is in, its bids, and what becomes of them. */
final class Call<T extends @Nullable Object> {
  /** What the caller gets to do its work with. */
  enum Shape {
    /** An action that is over when it returns. */
    ACTION,
    /** An action that returns a stage. */
    STAGE,
    /** A claim, which follows no transaction unless the user names one. */
    CLAIM
  }

  private static final Transactions NONE = ended -> false;

  private final Store store;
  private final Request<T> request;

  private final Transactions transactions;

  private final @Nullable Object transaction;
  private final @Nullable Route connection;

  /** What the keys' rows first say, or null if the keys take leases. */
  private final @Nullable Ending row;

  Call(Store store, Transactions manager, Request<T> request, Shape shape) {
    this.store = store;
    this.request = request;

    Connection named = request.connection();
    this.transactions = named == null ? manager : NONE;
    this.transaction = shape == Shape.CLAIM ? null : transactions.current();
    this.connection = named != null ? store.through(named) : managedConnection();
    Policy policy = request.policy();
    boolean outlivesRollback =
        policy.atMostOnce() || !policy.keepOnFailure().equals(Policy.defaults().keepOnFailure());
    if (connection == null || outlivesRollback || shape != Shape.ACTION) {
      this.row = null;
    } else {
      // With no result to add, a row that says done from the start needs no second statement.
      this.row = request.codec() == null ? Ending.DONE : Ending.inDoubt(Doubt.UNFINISHED);
    }
  }

  private @Nullable Route managedConnection() {
    boolean joins = transaction != null && store.isJoinable() && request.gate().equals(Gate.KEY);
    Connection db = joins ? transactions.connection() : null;
    try {
      return db == null ? null : store.through(db);
    } catch (IllegalArgumentException notTheStoresDatabase) {
      return null; // The keys follow the transaction, as on any other store.
    }
  }

  Bid bid(Register register) {
    return new Bid(register, request.gate(), request.policy(), transaction, connection, row);
  }

  /** Returns the route on which this call's keys are taken. */
  Route route() {
    return row == null ? store.blocking : requireNonNull(connection);
  }

  Settlement settlement(List<Answer.Won> keys) {
    return row == null
        ? new LeasedSettlement(store, request.policy(), keys, transactions, connection)
        : new JoinedSettlement(store, request.policy(), keys, transactions, route());
  }

  Claim<T> claim(Settlement settlement, Span span) {
    return new HeldClaim<>(settlement, request.codec(), span);
  }

  Run<T> run(Answer.Won key) {
    return new Run<>(settlement(List.of(key)), request.codec());
  }

  /** Returns the outcome of a key that is taken, and reports it. */
  Outcome.Repeat<T> repeat(Bid bid, Answer.Taken taken) {
    Register register = bid.register();
    // The entry that causes this doubt is under the key with no tenant, so that is the one to name.
    Key shared = Doubt.NO_TENANT.isCauseOf(taken.value()) ? register.withoutTenant() : null;
    Outcome.Repeat<T> repeat =
        shared != null
            ? new Outcome.InDoubt<>(shared)
            : Results.repeatOf(register, taken.value(), request.codec());
    if (repeat instanceof Outcome.InDoubt) {
      Log.warn(
          register
              + " is in doubt, so nothing ran: "
              + Doubt.explain(taken.value())
              + (shared == null ? "" : " (" + shared.reference() + ")")
              + ". Check what became of the work, and then call markDone or forceRelease.");
    }
    return report(register, repeat);
  }

  Outcome.Repeat<T> report(Register register, Outcome.Repeat<T> repeat) {
    Log.debug(() -> "Did not run " + register + ": " + repeat.getClass().getSimpleName());
    store.events.publish(listener -> listener.onOutcome(register.key, repeat));
    return repeat;
  }
}
