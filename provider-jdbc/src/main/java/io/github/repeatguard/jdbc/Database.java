package io.github.repeatguard.jdbc;

import io.github.repeatguard.jdbc.Table.Work;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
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
  private final TableName name;
  private final Jdbi jdbi;
  private final DriverThreads threads;
  private final AtomicInteger waitingForConnection = new AtomicInteger();

  /** Null until the first connection. Threads that race to set it find the same. */
  private volatile @Nullable Server server;

  private volatile boolean closed;

  Database(Pool pool, TableName name, int connections) {
    this.pool = pool;
    this.name = name;
    this.jdbi = Jdbi.create(pool.dataSource()).setTemplateEngine(TemplateEngine.NOP);
    this.threads = new DriverThreads(connections + 1, this::whyStalled);
  }

  /** Runs work for some commands, or for none, and stops trying once all have been failed. */
  <T> T run(Work<T> work, List<Command> commands) {
    Job<T> job =
        new Job<>(
            work, () -> !commands.isEmpty() && commands.stream().allMatch(Command::isAnswered));
    Server known = server;
    boolean mayBlock =
        commands.size() == 1
            && UpsertRow.of(commands.get(0)).entry().value().length > SAFE_WRITE_BYTES;
    return known == null || known.embedded() || mayBlock
        ? threads.run(job.deadline, job::run)
        : job.run();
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

  private Table table(Connection connection) throws SQLException {
    Server known = server;
    if (known == null) {
      DatabaseMetaData about = connection.getMetaData();
      boolean embedded = H2Dialect.isEmbedded(String.valueOf(about.getURL()));
      known = new Server(new Table(Dialect.of(about, name)), embedded);
      server = known;
    }
    return known.table();
  }

  /** One piece of work and its tries. One thread runs it. */
  private final class Job<T> {
    final Deadline deadline = new Deadline();
    private final Work<T> work;
    private final BooleanSupplier abandoned;
    private boolean conflicted;
    private boolean interrupted;

    Job(Work<T> work, BooleanSupplier abandoned) {
      this.work = work;
      this.abandoned = abandoned;
    }

    T run() {
      try {
        for (int tries = 1; ; tries++) {
          try {
            return tryOnce(tries > 1);
          } catch (SQLException e) {
            FailureKind kind = kindOf(e);
            if (!((kind == FailureKind.CONFLICT || kind == FailureKind.CONNECTION) && mayRetry())) {
              throw new StoreException(Redaction.describe(e), e);
            }
            conflicted |= kind == FailureKind.CONFLICT;
            if (tries > 1) {
              long limit = 100_000L << Math.min(tries, 10);
              LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(limit));
            }
          }
        }
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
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
          if (conflicted) {
            // Asking costs a round trip, and a stricter level is harmless until there is a race.
            settings.readCommitted();
          }
          return table(connection).run(work, handle);
        } catch (SQLException | JdbiException e) {
          SQLException failure = Redaction.of(e);
          if (kindOf(failure) == FailureKind.CONNECTION) {
            discard(connection, failure);
          }
          throw failure;
        }
      } catch (JdbiException e) {
        throw Redaction.of(e);
      }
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
