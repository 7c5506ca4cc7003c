package io.github.repeatguard.tck;

import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Client.LONG;
import static io.github.repeatguard.tck.Transaction.USUAL_ISOLATION;
import static io.github.repeatguard.tck.Transaction.begin;
import static io.github.repeatguard.tck.Transaction.joinable;
import static io.github.repeatguard.tck.Violation.unlessEqual;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.Call.Request;
import io.github.repeatguard.tck.Transaction.NotSerializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Rules 6.1 to 6.7, for a {@link io.github.repeatguard.spi.JoinableLockProvider}. */
final class JoinChecks {
  /** A database may be unable to try a lock for less than a second. */
  private static final Duration NO_WAIT = Duration.ofMillis(2500);

  private static final Duration BRIEF = Duration.ofMillis(20);
  private static final int MANY = 1500;

  private interface AtIsolation {
    void run(Trial t, int isolation) throws Exception;
  }

  private JoinChecks() {}

  static List<Check> all() {
    List<Check> checks = new ArrayList<>();
    checks.add(new Check(Rule.JOINABLE, "auto-commit and read-only", BUSY, JoinChecks::unfit));
    checks.add(new Check(Rule.JOINABLE, "another database", BUSY, JoinChecks::elsewhere));
    checks.add(new Check(Rule.COMMIT, "the TTL counts from the write", EARLY, JoinChecks::ttl));
    checks.add(atEachLevel(Rule.COMMIT, "every kind of write", JoinChecks::commit));
    checks.add(atEachLevel(Rule.ROLLBACK, "whole, and to a savepoint", JoinChecks::rollback));
    checks.add(atEachLevel(Rule.UNCOMMITTED_KEY, "calls from outside", JoinChecks::outside));
    checks.add(atEachLevel(Rule.UNCOMMITTED_KEY, "racing transactions", JoinChecks::race));
    checks.add(atEachLevel(Rule.OWN_VIEW, "its own entry past the TTL", JoinChecks::ownEntry));
    checks.add(atEachLevel(Rule.OWN_VIEW, "commits since it began", JoinChecks::laterCommits));
    checks.add(atEachLevel(Rule.LOSER, "it loses to an entry", JoinChecks::losesToEntry));
    checks.add(atEachLevel(Rule.LOSER, "it loses to a transaction", JoinChecks::losesToOpen));
    checks.add(new Check(Rule.MANY_COMMANDS, "1,500 keys, some taken", BUSY, JoinChecks::many));
    return checks;
  }

  private static Check atEachLevel(Rule rule, String title, AtIsolation body) {
    List<Integer> levels =
        List.of(
            Connection.TRANSACTION_READ_COMMITTED,
            Connection.TRANSACTION_REPEATABLE_READ,
            Connection.TRANSACTION_SERIALIZABLE);
    List<String> names = List.of("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE");
    return new Check(
        rule,
        title,
        BUSY,
        t -> {
          for (int i = 0; i < levels.size(); i++) {
            try {
              body.run(t, levels.get(i));
            } catch (NotSerializable e) {
              throw Inconclusive.suspect("at " + names.get(i) + ", with no rival: " + e.getCause());
            } catch (Violation e) {
              throw e.under("at " + names.get(i));
            }
            t.closeOwned();
          }
        });
  }

  /** The connection is accepted first, so that a provider which remembers that shows. */
  private static void unfit(Trial t) throws Exception {
    Connection db = begin(t.a, USUAL_ISOLATION).db;
    joinable(t.a).checkJoinable(db);
    db.rollback();
    db.setReadOnly(true);
    // Some drivers take this as a hint, and forget it.
    if (db.isReadOnly()) {
      requireRefusal(t, db, "a read-only connection");
    }
    db.rollback();
    db.setReadOnly(false);
    db.setAutoCommit(true);
    try {
      requireRefusal(t, db, "a connection in auto-commit");
    } finally {
      db.setAutoCommit(false);
    }
  }

  private static void elsewhere(Trial t) throws Exception {
    begin(t.a, USUAL_ISOLATION).hold(t.key());
    Connection other =
        t.subject()
            .newConnectionElsewhere()
            .orElseThrow(() -> NotChecked.without("newConnectionElsewhere()"));
    t.own(other).setAutoCommit(false);
    t.own(other::rollback);
    requireRefusal(t, other, "a connection to another database");
  }

  private static void requireRefusal(Trial t, Connection db, String what) throws SQLException {
    try {
      joinable(t.a).checkJoinable(db);
    } catch (IllegalArgumentException refused) {
      return;
    }
    throw new Violation("checkJoinable() accepted " + what);
  }

  private static void commit(Trial t, int isolation) throws Exception {
    joinable(t.a);
    String expired = expiredKey(t);
    Transaction tx = begin(t.a, isolation);
    Map<String, Entry> written = new LinkedHashMap<>();
    for (String key : List.of(t.key(), expired)) {
      written.put(key, tx.hold(key));
    }
    String replaced = t.key();
    Entry large = new Entry(Trial.token(), ValueChecks.noise(ValueChecks.LARGEST));
    tx.send(new Request(Command.Kind.REPLACE, replaced, tx.hold(replaced).token(), large, LONG))
        .expect(true);
    written.put(replaced, large);
    Request released = Request.acquire(t.key(), LONG);
    tx.send(released).expectWin();
    tx.send(released.asRelease());
    tx.commit();

    written.forEach(
        (key, entry) -> {
          requireUncommitted(t, key, false);
          t.b.acquire(key, Trial.entry(), LONG).expect(entry);
          t.b.replace(key, entry.token(), entry, LONG).expect(true);
          t.b.release(key, entry.token());
          t.a.read(key).expect(Call.FREE);
        });
    t.b.hold(released.key());
  }

  /** The clock of some databases stands still during a transaction. */
  private static void ttl(Trial t) throws Exception {
    Transaction tx = begin(t.a, USUAL_ISOLATION);
    String key = t.key();
    Entry first = tx.hold(key);
    Thread.sleep(t.stretch(1000).toMillis());
    Duration ttl = t.stretch(1500);
    List<Call> writes =
        tx.send(List.of(Request.replace(key, first.token(), ttl), Request.acquire(t.key(), ttl)));
    tx.commit();
    long committed = Time.now();
    t.together(
        writes.size(),
        i -> {
          Request write = writes.get(i).expectWin().request();
          new Lifetime(t, write.key(), writes.get(i).start(), committed, ttl)
              .watch(t.b, write.entry());
          return true;
        });
  }

  private static void rollback(Trial t, int isolation) throws Exception {
    Transaction tx = begin(t.a, isolation);
    String undone = t.key();
    tx.hold(undone);
    tx.db.rollback();
    requireFree(t, undone);

    String before = t.key();
    String since = t.key();
    String again = t.key();
    Entry kept = tx.hold(before);
    Savepoint savepoint = tx.db.setSavepoint();
    tx.hold(since);
    tx.hold(again);
    tx.send(Request.replace(before, kept.token(), LONG)).expect(true);
    tx.db.rollback(savepoint);
    requireFree(t, since);
    promptly(t.b.acquire(before, Trial.entry(), LONG)).expect(UNCOMMITTED);
    Entry second = tx.hold(again);
    tx.commit();
    t.b.read(before).expect(kept);
    t.b.read(again).expect(second);
  }

  private static void requireFree(Trial t, String key) {
    requireUncommitted(t, key, false);
    promptly(t.b.hold(key, LONG));
  }

  /** The keys before and after the written one are its neighbours in an index. */
  private static void outside(Trial t, int isolation) throws Exception {
    joinable(t.a);
    List<String> keys = List.of(t.key() + ":m", expiredKey(t));
    Transaction tx = begin(t.a, isolation);
    Map<String, Entry> written = new LinkedHashMap<>();
    for (String key : keys) {
      written.put(key, tx.hold(key));
    }
    t.together(
        keys.size(),
        i -> {
          String key = keys.get(i);
          Entry entry = requireNonNull(written.get(key));
          Client other = t.either(i);
          requireUncommitted(t, key, true);
          promptly(other.acquire(key, Trial.entry(), LONG)).expect(UNCOMMITTED);
          promptly(other.replace(key, entry.token(), Trial.entry(), LONG)).expect(false);
          promptly(other.release(key, entry.token()));
          promptly(other.read(key)).expect(Call.FREE);
          requireNeighboursFree(t, key);
          return true;
        });
    tx.commit();
    written.forEach((key, entry) -> t.b.read(key).expect(entry));
  }

  /** Three transactions and a plain call try one key. All of them answer before any commits. */
  private static void race(Trial t, int isolation) throws Exception {
    List<Transaction> racers =
        List.of(begin(t.a, isolation), begin(t.b, isolation), begin(t.b, isolation));
    for (int round = 0; round < 6; round++) {
      String key = round % 2 == 0 ? t.key() : expiredKey(t);
      List<Optional<Call>> answers =
          t.together(
              racers.size() + 1,
              i ->
                  i < racers.size()
                      ? contend(racers.get(i), Request.acquire(key, LONG))
                      : Optional.of(t.a.acquire(key, Trial.entry(), LONG)));
      for (Transaction racer : racers) {
        racer.commit();
      }
      List<Call> calls = answers.stream().flatMap(Optional::stream).toList();
      // A transaction that failed to serialize may have kept the others out first.
      if (calls.size() == answers.size() || calls.stream().anyMatch(Call::won)) {
        Entry winner = AcquireChecks.soleWinner(calls, "acquires in and out of transactions");
        calls.stream()
            .filter(call -> !call.answered(UNCOMMITTED))
            .forEach(call -> call.expect(winner));
        t.b.read(key).expect(winner);
      }
    }
  }

  private static void ownEntry(Trial t, int isolation) throws Exception {
    Transaction tx = begin(t.a, isolation);
    Request first = Request.acquire(t.key(), BRIEF);
    Lifetime.of(t, tx.send(first).expectWin()).awaitEnd();
    promptly(t.b.acquire(first.key(), Trial.entry(), LONG)).expect(UNCOMMITTED);
    tx.send(first.asRead()).expect(first.entry());
    tx.send(Request.acquire(first.key(), LONG)).expect(first.entry());
    Request next = Request.replace(first.key(), first.entry().token(), LONG);
    tx.send(next).expect(true);
    tx.commit();
    t.b.read(first.key()).expect(next.entry());
  }

  /** A key is taken, replaced or released after the transaction has got its snapshot. */
  private static void laterCommits(Trial t, int isolation) throws Exception {
    Transaction tx = begin(t.a, isolation);
    for (Race.Move change : List.of(Race.Move.ACQUIRE, Race.Move.COMPLETE, Race.Move.RELEASE)) {
      for (boolean reads : List.of(true, false)) {
        Race.State state = change == Race.Move.ACQUIRE ? Race.State.RELEASED : Race.State.LIVE;
        Call write = new Race(state, change, change).prepare(t.b, LONG);
        Request acquire = Request.acquire(write.request().key(), LONG);
        tx.send(acquire.asRead());
        promptly(change.make(t.b, write));
        Object latest = t.b.read(acquire.key()).answer();
        Object expected = !reads && latest.equals(Call.FREE) ? acquire.entry() : latest;
        contend(tx, reads ? acquire.asRead() : acquire).ifPresent(call -> call.expect(expected));
        tx.db.rollback();
      }
    }
  }

  private static void losesToEntry(Trial t, int isolation) throws Exception {
    Transaction loser = begin(t.a, isolation);
    Call write = t.b.hold(t.key() + ":m", LONG);
    String key = write.request().key();
    String earlier = t.key();
    Entry kept = loser.hold(earlier);
    loser.send(Request.acquire(key, LONG)).expect(write.request().entry());

    requireUncommitted(t, key, false);
    promptly(t.b.acquire(key, Trial.entry(), LONG)).expect(write.request().entry());
    promptly(Race.Move.RENEW.make(t.b, write)).expect(true);
    requireNeighboursFree(t, key);
    promptly(Race.Move.RELEASE_AND_ACQUIRE.make(t.b, write)).expectWin();
    loser.commit();
    t.b.read(earlier).expect(kept);
  }

  private static void losesToOpen(Trial t, int isolation) throws Exception {
    Transaction winner = begin(t.a, isolation);
    Transaction loser = begin(t.b, isolation);
    String key = t.key() + ":m";
    Entry first = winner.hold(key);
    String earlier = t.key();
    Entry kept = loser.hold(earlier);
    Request duplicate = Request.acquire(key, LONG);
    Optional<Call> lost = contend(loser, duplicate);
    lost.ifPresent(call -> promptly(call).expect(UNCOMMITTED));

    requireNeighboursFree(t, key);
    promptly(winner.send(Request.replace(key, first.token(), LONG))).expect(true);
    winner.db.rollback();
    requireFree(t, key);
    loser.commit();
    t.b.read(earlier).expect(lost.isPresent() ? kept : Call.FREE);
  }

  private static void many(Trial t) throws Exception {
    Transaction tx = begin(t.a, USUAL_ISOLATION);
    List<Request> acquires =
        Stream.generate(() -> Request.acquire(t.key(), LONG)).limit(MANY).toList();
    Map<String, Entry> taken = new HashMap<>();
    for (int i = 0; i < MANY; i += MANY / 5) {
      taken.put(acquires.get(i).key(), t.b.hold(acquires.get(i).key()));
    }
    String open = acquires.get(MANY / 2).key();
    begin(t.b, USUAL_ISOLATION).hold(open);
    taken.put(open, UNCOMMITTED);

    List<Request> replaces = new ArrayList<>();
    for (Call call : tx.send(acquires)) {
      Request request = call.request();
      if (call.expect(taken.getOrDefault(request.key(), request.entry())).won()) {
        replaces.add(Request.replace(request.key(), request.entry().token(), LONG));
      }
    }
    tx.send(replaces).forEach(Call::expectWin);
    Request last = replaces.get(replaces.size() - 1);
    promptly(t.b.acquire(last.key(), Trial.entry(), LONG)).expect(UNCOMMITTED);
    requireNeighboursFree(t, last.key());
    tx.db.rollback();
    requireFree(t, last.key());
  }

  /** Sends a command that has a rival. If it fails to serialize, the caller rolls back. */
  private static Optional<Call> contend(Transaction tx, Request request) throws Exception {
    try {
      return Optional.of(tx.send(request));
    } catch (NotSerializable e) {
      tx.db.rollback();
      return Optional.empty();
    }
  }

  private static String expiredKey(Trial t) throws InterruptedException {
    String key = t.a.hold(t.key() + ":m", BRIEF).request().key();
    Race.awaitExpiry(t, t.a.hold(t.key(), BRIEF));
    return key;
  }

  private static void requireNeighboursFree(Trial t, String key) {
    for (String neighbour : List.of(key + "0", key.substring(0, key.length() - 1) + "-")) {
      t.b.release(neighbour, promptly(t.b.hold(neighbour, LONG)).request().entry().token());
    }
  }

  private static void requireUncommitted(Trial t, String key, boolean expected) {
    String what = "isUncommitted(" + key + ")";
    Runnable returned = t.watchdog.begin(what, Watchdog.CALL_LIMIT);
    long start = Time.now();
    try {
      unlessEqual(expected, joinable(t.b).isUncommitted(key), what);
    } finally {
      returned.run();
    }
    requireNoWait(what, Time.now() - start);
  }

  private static Call promptly(Call call) {
    requireNoWait(call.request(), call.nanos());
    return call;
  }

  private static void requireNoWait(Object what, long nanos) {
    if (nanos > NO_WAIT.toNanos()) {
      throw Inconclusive.suspect(
          what + " took " + Time.millis(nanos) + " ms while a transaction was open");
    }
  }
}
