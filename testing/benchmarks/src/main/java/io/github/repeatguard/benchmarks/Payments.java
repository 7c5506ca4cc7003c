package io.github.repeatguard.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.KeyStrategy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * An application's database: a table of payments, and the inbox table that a team writes by hand to
 * remember which requests it has seen. Both start empty.
 */
final class Payments {
  static final String INBOX = "inbox table";
  static final KeyStrategy<Request> KEYS = KeyStrategy.id("pay", Request::order);

  interface Work {
    void run(Connection db, List<Request> requests) throws SQLException;
  }

  final DataSource pool;
  private final Site site;
  private final JdbcTemplate admin;

  Payments(Site site, SqlField field) throws SQLException {
    this.site = site;
    this.pool = field.filledPool(SqlField.DEFAULT_POOL);
    this.admin = new JdbcTemplate(pool);
    String id = site == Site.POSTGRESQL ? "BIGSERIAL" : "BIGINT AUTO_INCREMENT";
    admin.execute("DROP TABLE IF EXISTS payments, inbox");
    admin.execute(
        "CREATE TABLE payments (id " + id + " PRIMARY KEY, order_id VARCHAR(36), cents INT)");
    admin.execute(
        """
        CREATE TABLE inbox (order_id VARCHAR(36) PRIMARY KEY,
          seen_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP)
        """);
  }

  /** Returns the way that gives each call a transaction of its own. */
  Turns.Way inTransaction(Work work) {
    return requests -> {
      try (Connection db = pool.getConnection()) {
        db.setAutoCommit(false);
        work.run(db, requests);
        db.commit();
      }
    };
  }

  /** The work that is guarded: one statement. Returns a receipt. */
  static String pay(Connection db, List<Request> requests) throws SQLException {
    if (requests.isEmpty()) {
      return "";
    }
    String insert = "INSERT INTO payments (order_id, cents) VALUES " + rows("(?,995)", requests);
    try (PreparedStatement statement = prepare(db, insert, requests)) {
      statement.executeUpdate();
    }
    return "paid " + requests.get(0).order();
  }

  /** Puts the requests in the inbox with a statement for each, and returns those that are new. */
  List<Request> enterEach(Connection db, List<Request> requests) throws SQLException {
    List<Request> fresh = new ArrayList<>();
    try (PreparedStatement statement = db.prepareStatement(insertIntoInbox("(?)"))) {
      for (Request request : requests) {
        statement.setString(1, request.order());
        try {
          if (statement.executeUpdate() == 1) {
            fresh.add(request);
          }
        } catch (SQLException e) {
          // H2 has no way to skip a duplicate, and throws.
          if (!"23505".equals(e.getSQLState())) {
            throw e;
          }
        }
      }
    }
    return fresh;
  }

  /** Like {@link #enterEach}, with one statement for all. It needs {@code RETURNING}. */
  List<Request> enterAll(Connection db, List<Request> requests) throws SQLException {
    Set<String> fresh = new HashSet<>();
    String insert = insertIntoInbox(rows("(?)", requests)) + " RETURNING order_id";
    try (PreparedStatement statement = prepare(db, insert, requests);
        ResultSet inserted = statement.executeQuery()) {
      while (inserted.next()) {
        fresh.add(inserted.getString(1));
      }
    }
    return requests.stream().filter(request -> fresh.contains(request.order())).toList();
  }

  /** Counts the payments, and deletes them. */
  long takeCount() {
    long count = requireNonNull(admin.queryForObject("SELECT COUNT(*) FROM payments", Long.class));
    admin.execute("TRUNCATE TABLE payments");
    return count;
  }

  private String insertIntoInbox(String rows) {
    return (site == Site.MARIADB || site == Site.MYSQL ? "INSERT IGNORE" : "INSERT")
        + " INTO inbox (order_id) VALUES "
        + rows
        + (site == Site.POSTGRESQL ? " ON CONFLICT DO NOTHING" : "");
  }

  private static String rows(String row, List<Request> requests) {
    return String.join(",", Collections.nCopies(requests.size(), row));
  }

  private static PreparedStatement prepare(Connection db, String sql, List<Request> requests)
      throws SQLException {
    PreparedStatement statement = db.prepareStatement(sql);
    for (int i = 0; i < requests.size(); i++) {
      statement.setString(i + 1, requests.get(i).order());
    }
    return statement;
  }
}
