package io.github.repeatguard.tck.guide;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.h2.util.JdbcUtils;

public final class H2LockProvider implements LockProvider {
  private static final String END = "DATEADD(MILLISECOND, CAST(? AS BIGINT), CURRENT_TIMESTAMP)";
  private static final String PURGE = "DELETE FROM locks WHERE expires < CURRENT_TIMESTAMP";
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();
  private final String url;
  private volatile boolean closed;

  public H2LockProvider(String url) {
    this.url = url + ";NETWORK_TIMEOUT=3000"; // rule 5.1
    sweep();
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    String insert = "SELECT * FROM FINAL TABLE (INSERT INTO locks VALUES (?, ?, ?, " + END + "))";
    return read(key)
        .or(() -> sql(insert, key, entry.token(), entry.value(), ttl.toMillis()))
        .orElseGet(() -> acquire(key, entry, ttl)); // another client inserted first
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    sql(PURGE + " AND id = ?", key);
    String set = "UPDATE locks SET token = ?, data = ?, expires = " + END;
    String update = "SELECT * FROM FINAL TABLE (" + set + " WHERE id = ? AND token IN (?, ?))";
    return sql(update, next.token(), next.value(), ttl.toMillis(), key, token, next.token())
        .isPresent();
  }

  @Override
  public void release(String key, String token) {
    sql("DELETE FROM locks WHERE id = ? AND token = ?", key, token);
  }

  @Override
  public Optional<Entry> read(String key) {
    sql(PURGE + " AND id = ?", key); // rule 3.2: no slow renewal can bring a deleted row back
    return sql("SELECT * FROM locks WHERE id = ?", key);
  }

  @Override
  public void close() {
    closed = true;
    idle.forEach(JdbcUtils::closeSilently);
  }

  private void sweep() { // rule 3.6
    if (closed) return;
    delayedExecutor(10, SECONDS).execute(this::sweep);
    var unused = runAsync(() -> sql(PURGE)); // if it fails, the next sweep makes up for it
  }

  private Optional<Entry> sql(String text, Object... values) {
    Connection db = idle.poll();
    try {
      db = db != null ? db : DriverManager.getConnection(url);
      Optional<Entry> row = Optional.empty();
      try (PreparedStatement statement = db.prepareStatement(text)) {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        ResultSet rows = statement.execute() ? statement.getResultSet() : null;
        if (rows != null && rows.next()) {
          row = Optional.of(new Entry(rows.getString("token"), rows.getBytes("data")));
        }
      } catch (SQLIntegrityConstraintViolationException taken) {
        // The insert lost a race.
      }
      if (closed) db.close();
      else idle.add(db);
      return row;
    } catch (SQLException e) {
      JdbcUtils.closeSilently(db); // rule 5.2: a broken connection is never used again
      throw new StoreException("H2 failed with error " + e.getErrorCode()); // e may quote the URL
    }
  }
}
