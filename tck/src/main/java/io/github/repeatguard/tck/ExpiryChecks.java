package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rules 3.1, 3.2, 3.4 and 3.6. */
final class ExpiryChecks {
  private static final int KEPT = 5;

  private ExpiryChecks() {}

  static List<Check> all() {
    List<Check> checks = new ArrayList<>();
    for (int millis : List.of(400, 1450, 1999, 2750)) {
      checks.add(new Check(Rule.LASTS, "a TTL of " + millis + " ms", EARLY, t -> lasts(t, millis)));
    }
    for (int millis : List.of(100, 1050, 1550)) {
      checks.add(
          new Check(Rule.EXPIRES, "a TTL of " + millis + " ms", EARLY, t -> ends(t, millis)));
    }
    checks.addAll(
        List.of(
            new Check(Rule.ANY_TTL, "the shortest", EARLY, ExpiryChecks::shortest),
            new Check(Rule.ANY_TTL, "the longest", EARLY, ExpiryChecks::longest),
            new Check(
                Rule.PURGED, "after their writer has closed", WAITING, ExpiryChecks::purged)));
    return checks;
  }

  private static void lasts(Trial t, int millis) throws InterruptedException {
    // Each case starts in another part of a second, for a store that rounds the moment of expiry.
    Thread.sleep(millis / 4);
    String key = t.key();
    Call write = t.a.hold(key, t.stretch(millis));
    Entry entry = write.request().entry();
    Lifetime.of(t, write)
        .lasts(() -> t.b.sees(key, entry) && t.a.acquire(key, Trial.entry(), LONG).answered(entry));
  }

  /**
   * Each kind of call gets an entry of its own, so that it is the first to meet the expired one.
   */
  private static void ends(Trial t, int millis) throws Exception {
    t.together(
        3,
        kind -> {
          String key = t.key();
          Call write = t.a.hold(key, t.stretch(millis));
          Entry entry = write.request().entry();
          Lifetime.of(t, write)
              .ends(
                  () ->
                      switch (kind) {
                        case 0 -> t.b.sees(key, entry);
                        case 1 -> !t.b.acquire(key, Trial.entry(), LONG).won();
                        default -> t.a.replace(key, entry.token(), entry, LONG).won();
                      });
          t.a.replace(key, entry.token(), entry, LONG).expect(false);
          return true;
        });
  }

  private static void shortest(Trial t) throws InterruptedException {
    List<Call> writes = writeEach(t, Stream.of(1, 2, 10, 99).map(Duration::ofMillis).toList());
    for (Call write : writes) {
      Lifetime.of(t, write).awaitEnd();
      t.b.read(write.request().key()).expect(Call.FREE);
    }
  }

  /** Past 2^31 and 2^32 ms, and past the 30 days after which some stores read a TTL as a date. */
  private static void longest(Trial t) throws InterruptedException {
    List<Call> writes =
        writeEach(
            t,
            List.of(
                Duration.ofHours(24),
                Duration.ofMillis((1L << 31) + 100),
                Duration.ofDays(31),
                Duration.ofMillis((1L << 32) + 100),
                Duration.ofDays(366)));
    Thread.sleep(1500);
    writes.forEach(write -> t.b.read(write.request().key()).expect(write.request().entry()));
  }

  private static List<Call> writeEach(Trial t, List<Duration> ttls) {
    List<Call> writes = new ArrayList<>();
    for (Duration ttl : ttls) {
      writes.add(t.a.hold(t.key(), ttl));
      String key = t.key();
      writes.add(t.a.replace(key, t.a.hold(key).token(), Trial.entry(), ttl).expect(true));
    }
    return writes;
  }

  private static void purged(Trial t) throws Exception {
    List<Call> kept = Stream.generate(() -> t.a.hold(t.key(), LONG)).limit(KEPT).toList();
    Client writer = t.ownClient();
    Duration brief = Duration.ofMillis(100);
    for (int i = 0; i < 20; i++) {
      writer.hold(t.key(), brief);
      String released = t.key();
      writer.release(released, writer.hold(released).token());
      String shortened = t.key();
      writer.replace(shortened, writer.hold(shortened).token(), Trial.entry(), brief);
    }
    Duration limit = t.subject().purgeTime();
    long deadline = Time.after(brief.plus(t.subject().expirySlack()).plus(limit));
    writer.provider().close();
    while (true) {
      boolean last = Time.now() > deadline;
      long dead = stored(t) - KEPT;
      if (dead <= 0) {
        kept.forEach(write -> t.b.read(write.request().key()).expect(write.request().entry()));
        Violation.unless(dead == 0, "storedEntries() missed " + -dead + " live entries");
        return;
      }
      Violation.unless(
          !last,
          "%s of 60 released or expired entries were still stored after %s s"
              .formatted(dead, limit.toSeconds()));
      Thread.sleep(2000);
    }
  }

  private static long stored(Trial t) throws Exception {
    return t.subject()
        .storedEntries(t.namespace + ":")
        .orElseThrow(() -> NotChecked.without("storedEntries()"));
  }
}
