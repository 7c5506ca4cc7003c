package io.github.repeatguard.tck;

import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static io.github.repeatguard.tck.ToyStore.NONE;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Joinable providers that go wrong in, or beside, a caller's transaction. */
final class WrongInTransaction {
  private WrongInTransaction() {}

  private static boolean lost(Request request, Entry live) {
    return request.op() == Op.ACQUIRE && !live.equals(request.entry());
  }

  @Breaks(value = Rule.JOINABLE, in = "auto-commit and read-only")
  static final class ChecksAConnectionOnlyOnce extends JoinableToy {
    private final Set<Connection> accepted = ConcurrentHashMap.newKeySet();

    @Override
    public void checkJoinable(Connection db) throws SQLException {
      if (!accepted.contains(db)) {
        super.checkJoinable(db);
        accepted.add(db);
      }
    }
  }

  @Breaks(value = Rule.JOINABLE, in = "another database")
  static final class JoinsAnyDatabase extends JoinableToy {
    @Override
    boolean isSameDatabase(Connection db) {
      return true;
    }
  }

  @Breaks({Rule.COMMIT, Rule.WITHIN})
  static final class KeepsJoinedEntriesApart extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      return super.apply(db, request.on("inbox:" + request.key()));
    }
  }

  @Breaks(value = Rule.COMMIT, in = "the TTL counts from the write")
  static final class UsesTheTimeWhenTheTransactionBegan extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Object began =
          ToyTransaction.of(db).memory.computeIfAbsent("now", first -> System.currentTimeMillis());
      return super.apply(db, request.at((Long) began));
    }
  }

  @Breaks(Rule.COMMIT)
  static final class LeavesItsTimeoutOnTheConnection extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      db.setNetworkTimeout(Runnable::run, timeoutMillis());
      return super.apply(db, request);
    }
  }

  @Breaks(Rule.COMMIT)
  static final class ClosesTheConnection extends JoinableToy {
    @Override
    public void send(Connection db, List<Command> commands) throws SQLException {
      try (db) {
        super.send(db, commands);
      }
    }
  }

  @Breaks({Rule.ROLLBACK, Rule.WITHIN})
  static final class WritesOnItsOwnConnection extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) {
      return exchange(request);
    }
  }

  @Breaks(Rule.ROLLBACK)
  static final class CommitsTheTransaction extends JoinableToy {
    @Override
    public void send(Connection db, List<Command> commands) throws SQLException {
      super.send(db, commands);
      db.commit();
    }
  }

  @Breaks(Rule.ROLLBACK)
  static final class RemembersWritesPastASavepoint extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Map<String, Object> written = ToyTransaction.of(db).memory;
      if (request.op() == Op.ACQUIRE && written.get(request.key()) instanceof Entry mine) {
        return mine;
      }
      Entry live = super.apply(db, request);
      written.put(request.key(), live);
      return live;
    }
  }

  @Breaks(value = Rule.UNCOMMITTED_KEY, in = "calls from outside")
  static final class WaitsForTheOpenTransaction extends JoinableToy {
    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      long end = Time.after(Duration.ofMillis(timeoutMillis()));
      while (isUncommitted(key) && Time.now() < end) {
        LockSupport.parkNanos(50_000_000);
      }
      return super.acquire(key, entry, ttl);
    }
  }

  @Breaks(Rule.UNCOMMITTED_KEY)
  static final class ShowsAnUncommittedKeyToARead extends JoinableToy {
    @Override
    public Optional<Entry> read(String key) {
      return isUncommitted(key) ? Optional.of(UNCOMMITTED) : super.read(key);
    }
  }

  @Breaks(Rule.UNCOMMITTED_KEY)
  static final class KnowsOnlyItsOwnTransactions extends JoinableToy {
    private final Set<String> written = ConcurrentHashMap.newKeySet();

    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      written.add(request.key());
      return super.apply(db, request);
    }

    @Override
    public boolean isUncommitted(String key) {
      return written.contains(key) && super.isUncommitted(key);
    }
  }

  /** As a gap lock does. */
  @Breaks(Rule.UNCOMMITTED_KEY)
  static final class LocksTheNextKeyToo extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      super.apply(db, request.as(Op.LOCK).on(request.key() + "0"));
      return super.apply(db, request);
    }
  }

  @Breaks(value = Rule.UNCOMMITTED_KEY, in = "racing transactions")
  static final class LooksForALockAndThenWrites extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      if (request.op() != Op.ACQUIRE || isUncommitted(request.key())) {
        return super.apply(db, request);
      }
      Entry live = super.apply(db, request.as(Op.READ));
      travel();
      return live.equals(NONE) ? super.apply(db, request.as(Op.PUT)) : live;
    }
  }

  @Breaks(value = Rule.OWN_VIEW, in = "its own entry past the TTL")
  static final class LetsItsOwnEntryExpire extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      ToyStore.Slot own = ToyTransaction.of(db).writes.get(request.key());
      boolean expired = own != null && own.expires() < System.currentTimeMillis();
      return expired && request.op() == Op.REPLACE ? NONE : super.apply(db, request);
    }
  }

  @Breaks(value = Rule.OWN_VIEW, in = "commits since it began")
  static final class ReadsFromTheSnapshot extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Entry live = super.apply(db, request);
      boolean repeatable = db.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
      return request.op() == Op.READ && repeatable
          ? (Entry) ToyTransaction.of(db).memory.computeIfAbsent(request.key(), first -> live)
          : live;
    }
  }

  /** As an upsert does. */
  @Breaks(value = Rule.LOSER, in = "it loses to an entry")
  static final class LocksTheEntryThatItLostTo extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Entry live = super.apply(db, request);
      if (lost(request, live)) {
        super.apply(db, request.as(Op.LOCK));
      }
      return live;
    }
  }

  /** As a lock time-out does on a server that is set up for it. */
  @Breaks(value = Rule.LOSER, in = "it loses to a transaction")
  static final class RollsBackWhenItMeetsALock extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Entry live = super.apply(db, request);
      if (live.equals(UNCOMMITTED)) {
        db.rollback();
      }
      return live;
    }
  }

  @Breaks(Rule.LOSER)
  static final class ThrowsOnADuplicateKey extends JoinableToy {
    @Override
    Entry apply(Connection db, Request request) throws SQLException {
      Entry live = super.apply(db, request);
      if (lost(request, live)) {
        throw new SQLException("Duplicate key", "23505");
      }
      return live;
    }
  }

  @Breaks(Rule.MANY_COMMANDS)
  static final class SendsOnlyTheFirstThousand extends JoinableToy {
    @Override
    public void send(Connection db, List<Command> commands) throws SQLException {
      super.send(db, commands.subList(0, Math.min(1000, commands.size())));
    }
  }

  @Breaks(Rule.MANY_COMMANDS)
  static final class RefusesEveryKeyIfOneIsLocked extends JoinableToy {
    @Override
    public void send(Connection db, List<Command> commands) throws SQLException {
      if (commands.size() > 1
          && commands.stream().map(Command::key).anyMatch(this::isUncommitted)) {
        commands.forEach(command -> command.answerLive(UNCOMMITTED));
      } else {
        super.send(db, commands);
      }
    }
  }
}
