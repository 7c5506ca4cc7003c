package io.github.repeatguard.jdbc;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.jdbc.Table.Work;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.TemplateEngine;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a connection, and tries again after a lost race or a dead connection. That is safe
 * because a command that is sent twice answers as it did once.
 */
final class Database {
  /** Fits any socket's send buffer. A longer write can block, and no driver times that out. */
  private static final int SAFE_WRITE_BYTES = 8 * 1024;

  /**
   * What the first connection showed.
   *
   * @param embedded whether it runs on the calling thread. An interrupt there can close its file,
   *     or break off a commit, for every user of it in this JVM.
   */
  private record Server(Table table, boolean embedded) {}

  private final Pool pool;
  private final TableOptions options;
  private final Jdbi jdbi;
  private final DriverThreads threads;
  private final Semaphore connections;
  private final ReadOnlyBackOff readOnly = new ReadOnlyBackOff();
  private final AtomicInteger waitingForConnection = new AtomicInteger();

  /** Null until the first connection. Threads that race to set it find the same. */
  private volatile @Nullable Server server;

  private volatile boolean closed;

  Database(Pool pool, TableOptions options, int connections) {
    this.pool = pool;
    this.options = options;
    this.connections = new Semaphore(connections + 1, true);
    this.jdbi = Jdbi.create(pool.dataSource()).setTemplateEngine(TemplateEngine.NOP);
    this.threads = new DriverThreads(connections + 2, this::whyStalled);
  }

  /** Runs work for some commands, and stops trying once all have been failed. */
  <T> T run(Work<T> work, List<Command> commands) {
    boolean mayBlock =
        commands.size() == 1
            && UpsertRow.of(commands.get(0)).entry().value().length > SAFE_WRITE_BYTES;
    return run(
        new Job<>(work, () -> commands.stream().allMatch(Command::isAnswered), true),
        mayBlock,
        Deadline.TOTAL_MILLIS);
  }

  <T> T runIfTableExists(Work<T> work) {
    return run(new Job<>(work, () -> false, false), false, Deadline.TOTAL_MILLIS);
  }

  /** Runs work for a thread that may be in a transaction, which a borrowed pool could join. */
  <T> T runForCaller(Work<T> work, long millis) {
    Deadline deadline = new Deadline();
    boolean handOver = !pool.callerMaySend();
    return run(
        new Job<>(work, () -> handOver && deadline.elapsedMillis() > millis, true),
        handOver,
        millis);
  }

  Map<String, Row> readForCaller(List<String> keys) {
    return runForCaller(
        (dialect, handle) -> dialect.readWithUncommitted(handle.getConnection(), keys, false),
        Deadline.TOTAL_MILLIS);
  }

  /** Only for after some work has succeeded. */
  Dialect dialect() {
    return requireNonNull(server).table().dialect;
  }

  void start(Runnable task) {
    threads.start(task);
  }

  void checkTableAgain() {
    Server known = server;
    if (known != null) {
      known.table().checkAgain();
    }
  }

  FailureKind kindOf(@Nullable Throwable cause) {
    Server known = server;
    if (cause instanceof SQLException failure) {
      return known == null ? FailureKind.standard(failure) : known.table().dialect.kindOf(failure);
    }
    return FailureKind.OTHER;
  }

  String whyStalled() {
    return waitingForConnection.get() > 0
        ? pool.whyNoConnection()
        : "Check that the database is up, and that no transaction has locked the table.";
  }

  void close() {
    closed = true;
    threads.close();
    pool.close();
  }

  private <T> T run(Job<T> job, boolean handOver, long millis) {
    Server known = server;
    return handOver || known == null || known.embedded()
        ? threads.run(millis, job::run)
        : job.run();
  }

  private Table table(Connection connection) throws SQLException {
    Server known = server;
    if (known == null) {
      boolean embedded = H2Dialect.isEmbedded(String.valueOf(connection.getMetaData().getURL()));
      Dialect dialect = Dialect.of(connection, options.name(), pool.callerMaySend());
      known = new Server(new Table(dialect, options), embedded);
      server = known;
    }
    return known.table();
  }

  /** One piece of work and its tries. One thread runs it. */
  private final class Job<T> {
    private final Deadline deadline = new Deadline();
    private final Work<T> work;
    private final BooleanSupplier abandoned;
    private final boolean mayCreate;
    private boolean conflicted;
    private boolean interrupted;

    Job(Work<T> work, BooleanSupplier abandoned, boolean mayCreate) {
      this.mayCreate = mayCreate;
      this.work = work;
      this.abandoned = abandoned;
    }

    T run() {
      readOnly.failIfRecent();
      awaitTurn();
      try {
        for (int tries = 1; ; tries++) {
          try {
            T result = tryOnce(tries > 1);
            readOnly.clear();
            return result;
          } catch (SQLException e) {
            FailureKind kind = kindOf(e);
            if (kind == FailureKind.READ_ONLY) {
              pool.discardAll();
              readOnly.pauseOrFail(tries, mayRetry(), e);
              continue;
            } else if (!((kind == FailureKind.CONFLICT || kind == FailureKind.CONNECTION)
                && mayRetry())) {
              throw new StoreException(Redaction.describe(e), e);
            }
            conflicted |= kind == FailureKind.CONFLICT;
            if (tries > 1) {
              // Each try after a lost connection may be a login, so those pauses grow longer.
              long limit = 100_000L << Math.min(tries, kind == FailureKind.CONFLICT ? 10 : 13);
              LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(limit));
            }
          }
        }
      } finally {
        connections.release();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    /** Keeps the provider within its limit on a borrowed pool too. */
    private void awaitTurn() {
      try {
        if (connections.tryAcquire()
            || connections.tryAcquire(Deadline.FOR_CONNECTION.toMillis(), TimeUnit.MILLISECONDS)) {
          return;
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new StoreException("all its connections are busy. " + whyStalled());
    }

    private boolean mayRetry() {
      // An interrupt closes a virtual thread's socket, and would close the next one too.
      interrupted |= Thread.interrupted();
      return deadline.allowsRetry() && isWanted();
    }

    private boolean isWanted() {
      return !closed && !abandoned.getAsBoolean();
    }

    private T tryOnce(boolean again) throws SQLException {
      try (Handle handle = open()) {
        Connection connection = handle.getConnection();
        try (ConnectionSettings settings = new ConnectionSettings(connection)) {
          if (!isWanted() || (again && !deadline.allowsRetry())) {
            throw new StoreException("a connection came too late. " + pool.whyNoConnection());
          }
          settings.timeOutAfter(deadline.millisForAnswer());
          settings.autoCommit();
          Table table = table(connection);
          return table.run(conflicted ? this::atReadCommitted : work, handle, mayCreate);
        } catch (SQLException | JdbiException e) {
          SQLException failure = Redaction.of(e);
          FailureKind kind = kindOf(failure);
          if (kind == FailureKind.CONNECTION || kind == FailureKind.READ_ONLY) {
            discard(connection, failure);
          }
          throw failure;
        }
      } catch (JdbiException e) {
        throw Redaction.of(e);
      }
    }

    /** This costs round trips, and a stricter level is harmless until there is a race. */
    private T atReadCommitted(Dialect dialect, Handle handle) throws SQLException {
      return dialect.at(
          handle.getConnection(),
          Connection.TRANSACTION_READ_COMMITTED,
          () -> work.run(dialect, handle));
    }

    private void discard(Connection connection, SQLException failure) {
      try {
        pool.discard(connection);
      } catch (SQLException e) {
        failure.addSuppressed(Redaction.of(e));
      }
    }

    private Handle open() {
      waitingForConnection.incrementAndGet();
      try {
        while (true) {
          try {
            // Unlike withHandle, this never joins a handle that is open on the thread.
            return jdbi.open();
          } catch (RuntimeException e) {
            SQLException failure = Redaction.of(e);
            // A cold JVM can be slow to log in. The pool's time-out has a cause once a try failed.
            boolean loggingIn =
                server == null && pool instanceof OwnPool && failure.getCause() == null;
            if (!((loggingIn || Thread.currentThread().isInterrupted()) && mayRetry())) {
              throw new StoreException(
                  pool.whyNoConnection() + " " + Redaction.describe(failure), failure);
            }
          }
        }
      } finally {
        waitingForConnection.decrementAndGet();
      }
    }
  }
}
