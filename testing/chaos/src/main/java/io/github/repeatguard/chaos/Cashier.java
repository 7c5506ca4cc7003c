package io.github.repeatguard.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.Loopback;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One JVM of a payment service, whose keys commit with its payments. It reads lines of the form
 * "request payment", and answers each with "request {@link Reply} detail", in any order.
 */
final class Cashier {
  static final int THREADS = 6;
  static final Duration LEASE = Duration.ofSeconds(1);

  /** A line of input: the next payment that commits on a certain connection gets no answer. */
  static final String DROP_A_COMMIT_ANSWER = "drop";

  enum Reply {
    RECEIPT,
    IN_PROGRESS,
    STORE_ERROR,
    COMMIT_ANSWER_DROPPED,
    UNEXPECTED
  }

  private final String url;
  private final int port;
  private final RepeatGuard guard;
  private final HikariDataSource pool = new HikariDataSource();
  private final FaultProxy proxy;

  /** A connection through the proxy, which is here while no request is using it. */
  private final AtomicReference<@Nullable Connection> doomed = new AtomicReference<>();

  private Cashier(String url, int port) {
    this.url = url;
    this.port = port;
    this.guard = RepeatGuard.builder().url(url).policy(policy -> policy.withLease(LEASE)).build();
    this.proxy = FaultProxy.to(Loopback.address(port));
    pool.setJdbcUrl(url);
    pool.setAutoCommit(false);
    pool.setMaximumPoolSize(THREADS);
    pool.setConnectionTimeout(1000);
  }

  /** Takes the database's URL and its port. */
  public static void main(String[] args) throws Exception {
    Cashier cashier = new Cashier(args[0], Integer.parseInt(args[1]));
    Patience.until("the database answers", cashier::connect);
    System.out.println("ready");
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        if (line.equals(DROP_A_COMMIT_ANSWER)) {
          cashier.connectThroughProxy();
        } else {
          String[] words = line.split(" ", 2);
          threads.execute(
              () -> System.out.println(words[0] + " " + cashier.serve(Integer.parseInt(words[1]))));
        }
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private boolean connect() throws SQLException {
    guard.ping();
    pool.getConnection().close();
    return true;
  }

  private void connectThroughProxy() throws SQLException {
    Connection db =
        DriverManager.getConnection(
            url.replace(":" + port + "/", ":" + proxy.address().getPort() + "/"));
    db.setAutoCommit(false);
    doomed.set(db);
  }

  private String serve(int payment) {
    try {
      Connection throughProxy = doomed.getAndSet(null);
      if (throughProxy != null) {
        return payAndLoseTheAnswer(throughProxy, payment);
      }
      try (Connection db = pool.getConnection()) {
        return commit(db, pay(db, payment));
      }
    } catch (SQLException | StoreException e) {
      return Reply.STORE_ERROR + " " + oneLine(e);
    } catch (RuntimeException e) {
      e.printStackTrace();
      return Reply.UNEXPECTED + " " + oneLine(e);
    }
  }

  private Outcome<String> pay(Connection db, int payment) throws SQLException {
    return guard
        .within(db)
        .tryRun(Key.id("pay", payment), Codec.string(), () -> PaymentLedger.insert(db, payment));
  }

  private static String commit(Connection db, Outcome<String> outcome) throws SQLException {
    db.commit();
    if (outcome instanceof Outcome.InProgress) {
      return Reply.IN_PROGRESS + " -";
    }
    return Reply.RECEIPT + " " + outcome.orElseThrow();
  }

  private String payAndLoseTheAnswer(Connection db, int payment) throws SQLException {
    Outcome<String> outcome;
    try {
      outcome = pay(db, payment);
    } catch (SQLException | StoreException e) {
      db.close();
      connectThroughProxy();
      throw e;
    }
    if (!(outcome instanceof Outcome.Ran)) {
      String reply = commit(db, outcome);
      doomed.set(db);
      return reply;
    }
    Future<Void> dropped = proxy.dropNextReply();
    try (db) {
      return commit(db, outcome);
    } catch (SQLException e) {
      if (!dropped.isDone()) {
        throw e;
      }
      return Reply.COMMIT_ANSWER_DROPPED + " -";
    }
  }

  private static String oneLine(Exception failure) {
    return failure.toString().replaceAll("\\s+", " ");
  }
}
