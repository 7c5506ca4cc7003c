package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Judges when an entry ended. A write took effect between {@code sent} and {@code returned}, and so
 * did each call that checks it, so a verdict rests on the times that favour the provider. A delay
 * can make a check worthless, but never wrong.
 */
record Lifetime(Trial trial, String key, long sent, long returned, Duration ttl) {
  /** A store counts whole milliseconds, on a clock that need not tick with this one. */
  private static final long GRAIN = Duration.ofMillis(2).toNanos();

  private static final long SHORTEST_PAUSE = Duration.ofMillis(10).toNanos();

  static Lifetime of(Trial trial, Call write) {
    return new Lifetime(
        trial, write.request().key(), write.start(), write.end(), write.request().ttl());
  }

  /** Returns the moment before which the entry must be live. */
  long liveUntil() {
    return liveUntil(sent, ttl);
  }

  static long liveUntil(long sent, Duration ttl) {
    return sent + ttl.toNanos() - GRAIN;
  }

  /** Returns the moment after which no call may see the entry. */
  long goneBy() {
    return goneBy(returned, ttl.plus(trial.subject().expirySlack()));
  }

  static long goneBy(long returned, Duration ttlAndSlack) {
    return returned + ttlAndSlack.toNanos() + GRAIN;
  }

  /** Returns a call that was meant to meet the live entry, if it surely did. */
  Call during(Call call) {
    if (call.end() >= liveUntil()) {
      throw Inconclusive.missed("the entry may have expired before " + call.request());
    }
    return call;
  }

  void awaitEnd() throws InterruptedException {
    Time.sleepUntil(goneBy());
  }

  /** Checks both ends of the life of {@code entry}. */
  void watch(Client reader, Entry entry) throws InterruptedException {
    lasts(() -> reader.sees(key, entry));
    ends(() -> reader.sees(key, entry));
  }

  /** Checks more and more often, until the TTL is over. */
  void lasts(BooleanSupplier live) throws InterruptedException {
    long proven = sent;
    for (long start = Time.now(); start < liveUntil(); start = Time.now()) {
      boolean seen = live.getAsBoolean();
      long end = Time.now();
      if (seen) {
        proven = start;
      } else if (end < liveUntil()) {
        throw new Violation(
            key,
            "written for %s ms, it was gone %s ms after the write began"
                .formatted(ttl.toMillis(), Time.millis(end - sent)));
      }
      Time.sleepUntil(end + Math.max(SHORTEST_PAUSE, (liveUntil() - end) / 3));
    }
    if (liveUntil() - proven > ttl.toNanos() / 4) {
      throw Inconclusive.missed("no check fell in the last quarter of the TTL");
    }
  }

  /** Leaves the entry untouched until it must be gone, and checks once. */
  void ends(BooleanSupplier live) throws InterruptedException {
    awaitEnd();
    long start = Time.now();
    if (live.getAsBoolean()) {
      throw new Violation(
          key,
          "written for %s ms, it was still live %s ms after the write returned"
              .formatted(ttl.toMillis(), Time.millis(start - returned)));
    }
    if (Time.now() - goneBy() > trial.stretch(400).toNanos()) {
      throw Inconclusive.missed("the check after the TTL came too late to tell");
    }
  }
}
