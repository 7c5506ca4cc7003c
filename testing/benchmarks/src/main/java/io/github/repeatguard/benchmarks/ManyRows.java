package io.github.repeatguard.benchmarks;

import static io.github.repeatguard.benchmarks.SqlField.OUR_TABLE;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Compares RepeatGuard's throughput on PostgreSQL with many live rows, and with a tenth of them.
 */
final class ManyRows {
  private static final Load LOAD = Load.SERVLET;
  private static final double TARGET = 0.7;

  /** The filling outlives the part. The measuring calls' own rows expire and are purged. */
  private static final Duration LONG = Duration.ofHours(1);

  /** Random inserts leave the pages of an index about so full, in percent. A new one is denser. */
  private static final int GROWN_INDEX = 70;

  private final Bench bench;
  private final JdbcTemplate db;
  private final Track track;

  private ManyRows(Bench bench, JdbcTemplate db, Track track) {
    this.bench = bench;
    this.db = db;
    this.track = track;
  }

  static void run(Bench bench) throws Exception {
    try (SqlField field = new SqlField(bench.site, bench.server().url());
        Track track = new Track(bench.options, field)) {
      new ManyRows(bench, field.admin, track).compare(bench.options.rows());
    }
  }

  private void compare(long many) throws Exception {
    Map<String, Object> model = warmUp();
    long few = many / 10;
    fill(model, few);
    double withFew = rate(few);
    fill(model, many);
    double withMany = rate(many);
    bench.results.save(
        Row.of(
                Part.ROWS,
                "%s rows against %s"
                    .formatted(Units.number((double) many), Units.number((double) few)))
            .under(LOAD)
            .number("Calls/s", withMany)
            .number("With a tenth of the rows", withFew)
            .ratioOfAtLeast(TARGET, withMany / withFew));
  }

  /** Returns a row that RepeatGuard wrote, as a model for the filling. */
  private Map<String, Object> warmUp() throws Exception {
    try (RepeatGuard guard = bench.guard(bench.site.provider).build()) {
      Contender ours = Contender.ours(bench.site.provider, guard);
      track.warmUp(List.of(ours), List.of(LOAD));
      Calls.plain(guard.with(policy -> policy.withWindow(LONG))).make(0);
    }
    return db.queryForMap("SELECT * FROM " + OUR_TABLE);
  }

  /** Each copy of the model has a SHA-256 digest of its own, as real keys do. */
  private void fill(Map<String, Object> model, long rows) {
    Progress.say("adding %,d rows", rows);
    db.execute("TRUNCATE TABLE " + OUR_TABLE);
    // Building the index afterwards is several times as fast as random inserts into it.
    db.execute("ALTER TABLE %1$s DROP CONSTRAINT %1$s_pkey".formatted(OUR_TABLE));
    db.update(
        """
        INSERT INTO %s (entry_key, token, payload, expires_at, expected)
        SELECT left(?, -64) || encode(sha256(int8send(n)), 'hex'), ?, ?, ? + n, ?::varchar
        FROM (SELECT generate_series(1, ?) AS n) AS numbers
        """
            .formatted(OUR_TABLE),
        model.get("entry_key"),
        model.get("token"),
        model.get("payload"),
        model.get("expires_at"),
        model.get("expected"),
        rows);
    Progress.say("indexing them");
    db.execute("SET maintenance_work_mem = '1GB'");
    // The server would otherwise vacuum, and write out the filling, during the calls.
    db.execute("VACUUM ANALYZE " + OUR_TABLE);
    db.execute(
        "ALTER TABLE %s ADD PRIMARY KEY (entry_key) WITH (fillfactor = %s)"
            .formatted(OUR_TABLE, GROWN_INDEX));
    db.execute("ALTER INDEX %s_pkey RESET (fillfactor)".formatted(OUR_TABLE));
    db.execute("CHECKPOINT");
  }

  /** Times one long round, so that purges and checkpoints count in full. */
  private double rate(long rows) throws Exception {
    Duration time = bench.options.duration(Duration.ofSeconds(30));
    Progress.say("calling for %s", Units.time(time.toNanos() * 4.0 / 3));
    Lane lane;
    try (RepeatGuard guard = bench.guard(bench.site.provider).build()) {
      Contender ours = Contender.ours(bench.site.provider, guard);
      lane = new Lane(ours, ours.poolsUnder(LOAD).get(0));
      lane.trials.add(track.heatThatStays(lane, LOAD, time.dividedBy(3)));
      lane.rounds.add(track.heatThatStays(lane, LOAD, time));
    }
    Calls.check(lane.isClean(), "RepeatGuard failed a check");
    long live =
        number(
            "SELECT count(*) FROM %s WHERE expires_at > %s"
                .formatted(OUR_TABLE, System.currentTimeMillis() + LONG.toMillis() / 10));
    Calls.check(live == rows, "%s of the %s rows are still live".formatted(live, rows));
    bench.results.save(
        Row.detail(Part.ROWS, Units.number((double) rows) + " rows")
            .number("Calls/s", lane.perSecond())
            .time("p99", lane.p99Nanos())
            .bytes(
                "Table and indexes",
                (double) number("SELECT pg_total_relation_size('" + OUR_TABLE + "')")));
    return lane.perSecond();
  }

  private long number(String query) {
    return requireNonNull(db.queryForObject(query, Long.class));
  }
}
