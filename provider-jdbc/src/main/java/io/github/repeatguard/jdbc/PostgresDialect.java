package io.github.repeatguard.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;
import org.jdbi.v3.core.statement.StatementContext;
import org.jdbi.v3.core.statement.StatementCustomizer;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * PostgreSQL. Every write is an {@code ON CONFLICT}, which always goes through the primary key,
 * whereas the cached plan of an {@code UPDATE} keeps scanning a table that was empty when it was
 * made.
 *
 * <p>Nothing shows an uncommitted row here, and an insert that meets one waits. So a caller's
 * transaction announces each key with an advisory lock. Such locks share a small table in the
 * server, so after 32 of them it takes a shared <i>overflow</i> lock in place of each further one.
 * While another transaction holds a key's overflow lock, an insert has to find out by trying: in a
 * savepoint, with a short lock time-out.
 */
final class PostgresDialect extends Dialect {
  static final UrlRules URL =
      new UrlRules(
          "org.postgresql:postgresql",
          UrlRules::formDecoded,
          options -> {
            options.putIfAbsent("connectTimeout", "" + Deadline.FOR_CONNECTION.toSeconds());
            options.putIfAbsent("socketTimeout", "" + Deadline.FOR_READ.toSeconds());
            // A statement cannot end while a silent server is being asked to cancel it.
            options.putIfAbsent("cancelSignalTimeout", "1");
            options.putIfAbsent("ApplicationName", "RepeatGuard");
            UrlRules.verifyIfGiven(options, "sslrootcert", "sslmode", "verify-full");
          });

  // In these conditions, k is the key.
  private static final String KEY_LOCK = "hashtextextended(k, '{table}'::regclass::bigint)";

  /** One of 16, since two statements that test the same lock at once take it to be held. */
  private static final String OVERFLOW_LOCK = "'{table}'::regclass::int, hashtext(k) & 15";

  private static final String KEY_IS_FREE =
      "(pg_try_advisory_lock_shared(%1$s) AND pg_advisory_unlock_shared(%1$s))".formatted(KEY_LOCK);
  private static final String NO_OTHER_OVERFLOWS =
      "(pg_try_advisory_lock(%1$s) AND pg_advisory_unlock(%1$s))".formatted(OVERFLOW_LOCK);
  private static final String OVERFLOW =
      "pg_advisory_xact_lock_shared(%s) IS NOT NULL".formatted(OVERFLOW_LOCK);

  /**
   * The count is a variable of the transaction, which a rollback resets along with the locks. Most
   * transactions need none: one that has no id yet has written nothing, so this is its first key.
   */
  private static final String ANNOUNCE =
      """
      CASE WHEN txid_current_if_assigned() IS NULL OR length(%1$s) IS DISTINCT FROM 31
          AND set_config('repeatguard.locks', concat(%1$s, '.'), true) IS NOT NULL
        THEN pg_try_advisory_xact_lock(%2$s)
        ELSE %3$s AND %4$s END"""
          .formatted("current_setting('repeatguard.locks', true)", KEY_LOCK, OVERFLOW, KEY_IS_FREE);

  /** Stands in {@code expected} on the rows that this transaction writes. */
  private static final String OWN_MARK = "'tx-' || txid_current()";

  /** The sub-selects hide the arrays' length, so the server keeps one plan for every batch. */
  private static final String BATCH =
      """
      unnest((SELECT ?::varchar[]), (SELECT ?::varchar[]), (SELECT ?::bytea[]),
        (SELECT ?::bigint[]), (SELECT ?::varchar[])) AS batch (k, t, v, x, expected)""";

  private static final String INSERT = "INSERT INTO {table} AS e (" + COLUMNS + ", expected) ";

  /** Opens a savepoint in which {@code %s} waits 1 ms for a lock. The selects return no rows. */
  private static final String TRY =
      """
      SAVEPOINT repeatguard;
      SELECT WHERE set_config('repeatguard.wait', current_setting('lock_timeout'), true) IS NULL;
      SET LOCAL lock_timeout = 1;
      %s;
      SELECT WHERE set_config('lock_timeout', current_setting('repeatguard.wait'), true) IS NULL""";

  private static final String KEEP_TRY = "RELEASE SAVEPOINT repeatguard";
  private static final String UNDO_TRY = "ROLLBACK TO SAVEPOINT repeatguard; " + KEEP_TRY;

  /** A first try outwaits another batch of the provider, even on a busy server. */
  private final String upsert = upsertWaiting(100);

  private final String upsertAgain = upsertWaiting(5);

  private final String read =
      sql("SELECT " + COLUMNS + ", {now}, NULL FROM {table} WHERE entry_key = ANY (?::varchar[])");

  /**
   * An acquire that lost keeps the key's lock, but the purge then keeps the row. So the lock is
   * proof of a write only where there is no row.
   */
  private final String readWithUncommitted =
      sql(
          """
          SELECT k, token, payload, CASE WHEN entry_key IS NULL THEN 0 ELSE expires_at END, {now},
            CASE WHEN expected = 'tx-' || txid_current_if_assigned() THEN 'own'
              WHEN current_setting('transaction_isolation') NOT LIKE 'read %%' THEN 'snapshot' END,
            CASE WHEN expires_at >= {now} THEN 'NO'
              WHEN NOT %s THEN CASE WHEN entry_key IS NULL THEN 'YES' ELSE 'POSSIBLY' END
              WHEN NOT %s THEN 'POSSIBLY' ELSE 'NO' END
          FROM unnest(?::varchar[]) AS k LEFT JOIN {table} ON entry_key = k
          """
              .formatted(KEY_IS_FREE, NO_OTHER_OVERFLOWS));

  /**
   * Needs no savepoint, since it cannot meet another transaction's row. The first test spares a
   * needless lock. The second sees any overflow that began too early to see that lock.
   */
  private final String insertOne =
      sql(
          INSERT
              + """
              SELECT k, ?, ?, {now} + ?, %1$s FROM (SELECT ?::varchar) AS one (k)
              WHERE CASE WHEN %2$s THEN %3$s AND %2$s END
              ON CONFLICT (entry_key) DO NOTHING
              """
                  .formatted(OWN_MARK, NO_OTHER_OVERFLOWS, ANNOUNCE));

  private final String tryInsert = tryAcquire(ANNOUNCE, "NOTHING") + "; " + KEEP_TRY;

  private final String tryTakeOver =
      tryAcquire(
          "(" + ANNOUNCE + " OR " + OVERFLOW + ")",
          """
          UPDATE SET token = excluded.token, payload = excluded.payload,
            expires_at = excluded.expires_at, expected = excluded.expected
          WHERE e.expires_at < {now}""");

  private final String overwrite =
      sql(
          INSERT
              + """
              SELECT k, t, v, x, expected FROM %s WHERE %s
              ON CONFLICT (entry_key) DO UPDATE SET token = excluded.token,
                payload = excluded.payload, expires_at = CASE
                  WHEN excluded.expires_at < 0 THEN {now} - excluded.expires_at ELSE -{now} END
              WHERE e.token = excluded.expected
              RETURNING %s
              """
                  .formatted(BATCH, KEY_IS_FREE, COLUMNS));

  private final boolean behindPooler;

  PostgresDialect(TableName table, boolean behindPooler) {
    super(
        table,
        "schema-postgresql.sql",
        "CAST(date_part('epoch', statement_timestamp()) * 1000 AS bigint)");
    this.behindPooler = behindPooler;
  }

  static Dialect of(Connection connection, TableName table) throws SQLException {
    String version = Sql.text(connection, "SELECT version()");
    int major = connection.getMetaData().getDatabaseMajorVersion();
    if (version.contains("-YB-")) {
      throw unsupported("YugabyteDB");
    } else if (version.contains("CockroachDB")) {
      throw unsupported("CockroachDB");
    } else if (major < 11) {
      throw unsupported("PostgreSQL " + major);
    }
    // A pooler such as PgBouncer makes up the process id that it gives at login.
    boolean behindPooler =
        connection.isWrapperFor(PGConnection.class)
            && connection.unwrap(PGConnection.class).getBackendPID()
                != Integer.parseInt(Sql.text(connection, "SELECT pg_backend_pid()"));
    return new PostgresDialect(table, behindPooler);
  }

  @Override
  FailureKind kindOf(SQLException failure) {
    return switch (String.valueOf(failure.getSQLState())) {
      case "40P01" -> FailureKind.CONFLICT;
      case "55P03" -> FailureKind.LOCKED;
      // Shut down or killed; crashed; idle for too long.
      case "57P01", "57P02", "57P05" -> FailureKind.CONNECTION;
      default -> FailureKind.standard(failure);
    };
  }

  /** Plans an upsert, which fails without one. */
  @Override
  boolean hasPrimaryKey(Handle handle) throws SQLException {
    execute(
        handle.getConnection(),
        sql(INSERT + "SELECT '', '', '', 0, '' WHERE FALSE ON CONFLICT (entry_key) DO NOTHING"));
    return true;
  }

  @Override
  String schema(Handle handle) throws SQLException {
    return Sql.text(
        handle.getConnection(),
        sql("SELECT relnamespace::regnamespace FROM pg_class WHERE oid = '{table}'::regclass"));
  }

  @Override
  String identity(Connection connection) throws SQLException {
    return Sql.text(
        connection,
        "SELECT current_database()"
            + " || to_char(pg_postmaster_start_time() AT TIME ZONE 'UTC', ' J SSSS US')");
  }

  @Override
  void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      int seconds = Deadline.secondsForStatement(connection);
      statement.setQueryTimeout(seconds);
      uncancelled(seconds, () -> statement.execute(sql));
    }
  }

  @Override
  <T> T at(Connection connection, int isolation, Sql.Call<T> statement) throws SQLException {
    // The driver's own calls for this would change the session, which a pooler shares.
    Sql.execute(connection, "BEGIN ISOLATION LEVEL READ COMMITTED");
    return Sql.thenUndo(statement, () -> execute(connection, "COMMIT"));
  }

  @Override
  Map<String, Row> upsert(Handle handle, List<UpsertRow> rows, boolean again) throws SQLException {
    int seconds = Deadline.secondsForStatement(handle.getConnection());
    Query query = bind(handle.createQuery(again ? upsertAgain : upsert), UpsertRow.asArrays(rows));
    query.addCustomizer(
        new StatementCustomizer() {
          @Override
          public void beforeExecution(PreparedStatement statement, StatementContext context)
              throws SQLException {
            keepPlan(statement, true).setQueryTimeout(seconds);
          }
        });
    return uncancelled(seconds, () -> rowsOf(query));
  }

  @Override
  Map<String, Row> read(Connection connection, List<String> keys) throws SQLException {
    return select(connection, read, keys, Deadline.secondsForStatement(connection));
  }

  @Override
  Map<String, Row> readWithUncommitted(
      Connection connection, List<String> keys, boolean forAcquires) throws SQLException {
    return select(connection, readWithUncommitted, keys, Deadline.secondsForStatement(connection));
  }

  /** A plain statement is planned for the table's size of the moment. */
  @Override
  Purge.Step purge(Handle handle, long from) throws SQLException {
    // Partitions share row addresses, so the expiry is checked again, without its index.
    String delete =
        """
        WITH expired AS (
          SELECT ctid, entry_key AS k, expires_at FROM {table}
          WHERE expires_at >= %s AND expires_at < {now}
          ORDER BY expires_at LIMIT %s FOR UPDATE SKIP LOCKED),
        deleted AS (
          DELETE FROM {table}
          WHERE ctid = ANY (ARRAY(SELECT ctid FROM expired WHERE %s)) AND expires_at + 0 < {now}
          RETURNING 1)
        SELECT count(*), (SELECT count(*) FROM deleted), max(expires_at) FROM expired
        """
            .formatted(from, PURGE_STEP, KEY_IS_FREE);
    try (Statement statement = handle.getConnection().createStatement()) {
      statement.setQueryTimeout(Deadline.secondsForStatement(handle.getConnection()));
      ResultSet counts = statement.executeQuery(sql(delete));
      counts.next();
      return new Purge.Step(counts.getInt(1), counts.getInt(2), counts.getLong(3));
    }
  }

  @Override
  Map<String, Row> insert(Connection db, List<UpsertRow> rows, boolean again) throws SQLException {
    if (again || rows.size() > 1) {
      return inSavepoint(db, tryInsert, rows);
    }
    UpsertRow row = rows.get(0);
    try (PreparedStatement insert = keepPlan(db.prepareStatement(insertOne), true)) {
      Sql.bind(insert, row.entry().token(), row.entry().value(), row.ttl(), row.key());
      return insert.executeUpdate() == 1 ? written(rows) : Map.of();
    }
  }

  @Override
  Map<String, Row> takeOver(Connection db, List<UpsertRow> rows) throws SQLException {
    Map<String, Row> won = inSavepoint(db, tryTakeOver, rows);
    // An update locks even the rows that it leaves alone, which would stop their holders.
    boolean all = won.size() == rows.size();
    endSavepoint(db, all ? KEEP_TRY : UNDO_TRY);
    return all ? won : Map.of();
  }

  @Override
  Map<String, Row> overwrite(Connection db, List<UpsertRow> rows) throws SQLException {
    return write(db, overwrite, rows);
  }

  @Override
  Map<String, Row> latest(Connection db, List<String> keys, Outside outside) throws SQLException {
    Map<String, Row> rows = select(db, readWithUncommitted, keys, 0);
    rows.replaceAll((key, row) -> row.mark().equals("own") ? row.asOwn() : row);
    List<String> stale =
        keys.stream()
            .filter(key -> rows.getOrDefault(key, Row.ABSENT).mark().equals("snapshot"))
            .toList();
    Map<String, Row> fresh = stale.isEmpty() ? null : outside.read(stale);
    if (fresh != null) {
      // From outside, this transaction's own advisory locks look like another's.
      fresh.forEach(
          (key, row) ->
              rows.merge(key, row, (old, now) -> now.live() ? now : now.with(old.uncommitted())));
    }
    return rows;
  }

  /** The lock time-out lasts for this statement. */
  private String upsertWaiting(int millis) {
    String assignments = assignments(APPLIES, "p.expires_at").replace("p.", "excluded.");
    return sql(
        INSERT
            + """
              SELECT k, t, v, CASE WHEN x > 0 THEN {now} + x ELSE x END, expected FROM %s
              WHERE (SELECT set_config('lock_timeout', '%sms', true)) IS NOT NULL
              ON CONFLICT (entry_key) DO UPDATE SET %s
              RETURNING %s
              """
                .formatted(BATCH, millis, assignments, COLUMNS));
  }

  private String tryAcquire(String condition, String onConflict) {
    String insert =
        INSERT
            + "SELECT k, t, v, {now} + x, %s FROM %s WHERE %s ON CONFLICT (entry_key) DO %s RETURNING %s"
                .formatted(OWN_MARK, BATCH, condition, onConflict, COLUMNS);
    return sql(TRY.formatted(insert));
  }

  /** Throws as {@link FailureKind#LOCKED} only if the lock was a row's. */
  private Map<String, Row> inSavepoint(Connection db, String sql, List<UpsertRow> rows)
      throws SQLException {
    for (Deadline deadline = new Deadline(); ; ) {
      try {
        return write(db, sql, rows);
      } catch (SQLException e) {
        if (kindOf(e) != FailureKind.LOCKED) {
          throw e;
        }
        endSavepoint(db, UNDO_TRY);
        // Only a wait for a row has a context. Another may be for the table's file to grow.
        ServerErrorMessage error =
            e instanceof PSQLException own ? own.getServerErrorMessage() : null;
        if (error == null || error.getWhere() != null) {
          throw e;
        } else if (!deadline.allowsRetry()) {
          throw new SQLTimeoutException(sql("The table {table} stays locked"), e);
        }
      }
    }
  }

  private static void endSavepoint(Connection db, String sql) throws SQLException {
    try {
      Sql.execute(db, sql);
    } catch (SQLException e) {
      // With the driver's autosave option, a savepoint of its own has taken this one along.
      if (!"3B001".equals(e.getSQLState())) {
        throw e;
      }
    }
  }

  private Map<String, Row> write(Connection db, String sql, List<UpsertRow> rows)
      throws SQLException {
    try (PreparedStatement statement = keepPlan(db.prepareStatement(sql), true)) {
      return Row.from(Sql.bind(statement, UpsertRow.asArrays(rows)));
    }
  }

  private Map<String, Row> select(Connection connection, String sql, List<String> keys, int seconds)
      throws SQLException {
    try (PreparedStatement statement = keepPlan(connection.prepareStatement(sql), false)) {
      statement.setQueryTimeout(seconds);
      return Row.from(Sql.bind(statement, (Object) keys.toArray(String[]::new)));
    }
  }

  /** A kept plan is a named statement in the session, where a pooler's other clients meet it. */
  private PreparedStatement keepPlan(PreparedStatement statement, boolean keep)
      throws SQLException {
    if ((behindPooler || !keep) && statement.isWrapperFor(PGStatement.class)) {
      statement.unwrap(PGStatement.class).setPrepareThreshold(0);
    }
    return statement;
  }

  /** A commit that is cancelled while it waits for a standby reports success all the same. */
  private static <T> T uncancelled(int seconds, Sql.Call<T> write) throws SQLException {
    long start = System.nanoTime();
    T result = write.run();
    if (System.nanoTime() - start >= SECONDS.toNanos(seconds)) {
      throw new SQLTimeoutException(
          "The commit took over " + seconds + " s. Is a synchronous standby absent?");
    }
    return result;
  }
}
