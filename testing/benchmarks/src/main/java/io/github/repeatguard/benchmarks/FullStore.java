package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.LockProviderFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Compares throughput on an empty store, a full one, and one that is purging all it holds. */
final class FullStore {
  private static final double TARGET = 0.8;
  private static final long EXPIRY_SPREAD = TimeUnit.SECONDS.toNanos(3);
  private static final long PURGE_LIMIT = TimeUnit.SECONDS.toNanos(60) + EXPIRY_SPREAD;
  private static final Entry FILLER = new Entry("f".repeat(24), new byte[32]);

  /** The measuring calls' own entries outlive the test, so all that leaves the store is filling. */
  private static final Duration LONG = Duration.ofHours(1);

  private final Site site;
  private final Options options;
  private final Field field;
  private final LockProvider provider;
  private final Callers callers;
  private final Callers.Call call;
  private long added;

  private FullStore(
      Bench bench, Field field, LockProvider provider, RepeatGuard guard, Callers callers) {
    this.site = bench.site;
    this.options = bench.options;
    this.field = field;
    this.provider = provider;
    this.callers = callers;
    this.call = Calls.plain(guard.with(policy -> policy.withWindow(LONG)));
  }

  static void run(Bench bench) throws Exception {
    LockProviderFactory factory =
        ServiceLoader.load(LockProviderFactory.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(each -> each.name().equals(bench.site.provider))
            .findFirst()
            .orElseThrow();
    int entries = bench.options.quick ? 5000 : bench.site.isMeasuredInDepth() ? 1_000_000 : 100_000;
    try (Field field = bench.field();
        LockProvider provider = factory.create(bench.server().url());
        RepeatGuard guard = RepeatGuard.of(provider);
        Callers callers = Load.SERVLET.callers()) {
      Calls.warmUp(guard, callers, field, bench.options.warmUp());
      FullStore store = new FullStore(bench, field, provider, guard, callers);
      bench.results.save(store.measure(Row.of(Part.FULL, bench.site.toString()), entries));
    }
  }

  private Row measure(Row row, int entries) throws Exception {
    double emptyBefore = medianRate(true);

    // The entries must outlast the filling and the rounds, so a sample says how long those take.
    long sampleNanos = fill(entries / 10, System.nanoTime() + LONG.toNanos());
    field.clear(Contender.REPEATGUARD);
    long lifetime = sampleNanos * 16 + roundTime().toNanos() * 2 * options.rounds() + EXPIRY_SPREAD;
    long expiry = System.nanoTime() + lifetime;
    Progress.say("adding %,d entries that expire in %s", entries, Units.time((double) lifetime));
    fill(entries, expiry);
    added = 0;
    double full = medianRate(false);
    Calls.check(
        System.nanoTime() < expiry, "Filling took so long that entries expired. Run it again.");
    TimeUnit.NANOSECONDS.sleep(expiry - System.nanoTime());

    List<Sample> purging = new ArrayList<>();
    long left = entries;
    while (!isPurged(left, System.nanoTime() - expiry)) {
      Sample sample = round();
      long before = left;
      left = field.entries() - added;
      if (left < before) {
        purging.add(sample);
      }
    }
    double purge =
        purging.stream().mapToLong(Sample::calls).sum()
            * 1e9
            / Math.max(1, purging.stream().mapToLong(Sample::nanos).sum());
    double worst = purging.stream().mapToDouble(Sample::perSecond).min().orElse(0);
    String gone = Units.time((double) (System.nanoTime() - expiry));
    long kept = added;
    // The first rounds may have met a cold server, which would flatter the rest.
    field.clear(Contender.REPEATGUARD);
    double empty = Math.max(emptyBefore, medianRate(true));
    return row.with("Entries", Units.number(entries))
        .with("Empty, calls/s", Units.number(empty))
        .with("Full", Units.ratio(full / empty))
        .with("While purged", Units.ratio(purge / empty))
        .with("Its slowest round", Units.ratio(worst / empty))
        .with(
            "Purged after",
            left > 0 ? "%s, but for %s".formatted(gone, Units.number((double) left)) : gone)
        .with("Entries by then", Units.number((double) (left + kept)))
        .target(Units.ratio(TARGET), Math.min(full, purge) >= TARGET * empty);
  }

  /** Redis samples its keys, and all but stops once about a tenth of a sample has expired. */
  private boolean isPurged(long left, long sinceExpiry) {
    boolean settled = site == Site.REDIS && sinceExpiry > EXPIRY_SPREAD && left < added / 6;
    return left <= 0 || settled || sinceExpiry > PURGE_LIMIT;
  }

  private double medianRate(boolean keepEmpty) throws Exception {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < options.rounds(); i++) {
      samples.add(round());
      if (keepEmpty) {
        field.clear(Contender.REPEATGUARD);
      }
    }
    return Sample.median(samples, Sample::perSecond);
  }

  private Duration roundTime() {
    return options.round().multipliedBy(3);
  }

  private Sample round() throws Exception {
    Sample sample = callers.runFor(roundTime(), call).orThrow();
    added += sample.calls();
    return sample;
  }

  /** Adds entries whose names lie among the measuring calls' own, and returns the time it took. */
  private long fill(int entries, long expiry) throws Exception {
    Callers.Call add =
        n -> {
          byte[] digest = new byte[32];
          ThreadLocalRandom.current().nextBytes(digest);
          long ttl = expiry + EXPIRY_SPREAD * n / entries - System.nanoTime();
          provider.acquire(
              "repeatguard:checkout:" + HexFormat.of().formatHex(digest),
              FILLER,
              Duration.ofMillis(Math.max(1, ttl / 1_000_000)));
        };
    return callers.runTimes(entries, add).nanos();
  }
}
