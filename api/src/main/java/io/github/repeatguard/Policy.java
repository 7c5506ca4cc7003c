package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How long a guard holds and remembers keys, and what it does on failure. A policy is immutable.
 * Each duration is at most 366 days; one out of range gives {@link IllegalArgumentException}.
 */
public final class Policy {
  private static final Duration SHORTEST = Duration.ofMillis(1);
  static final Duration LONGEST = Duration.ofDays(366);
  private static final Policy DEFAULTS =
      new Policy(
          Duration.ofSeconds(30),
          Duration.ofSeconds(5),
          Duration.ofHours(24),
          Duration.ZERO,
          null,
          failure -> false,
          false);

  private final Duration lease;
  private final Duration contentWindow;
  private final Duration idWindow;
  private final Duration waitUpTo;
  private final @Nullable Duration maxHold;
  private final Predicate<Throwable> keep;
  private final boolean unguarded;

  private Policy(
      Duration lease,
      Duration contentWindow,
      Duration idWindow,
      Duration waitUpTo,
      @Nullable Duration maxHold,
      Predicate<Throwable> keep,
      boolean unguarded) {
    this.lease = lease;
    this.contentWindow = contentWindow;
    this.idWindow = idWindow;
    this.waitUpTo = waitUpTo;
    this.maxHold = maxHold;
    this.keep = keep;
    this.unguarded = unguarded;
  }

  /** Returns the policy with every default. */
  public static Policy defaults() {
    return DEFAULTS;
  }

  /**
   * Sets how long a dead holder blocks its key: 30 s by default. The lease is renewed every third
   * of it while the action runs, so it need not cover the action.
   */
  public Policy withLease(Duration lease) {
    positive("lease", lease);
    return new Policy(lease, contentWindow, idWindow, waitUpTo, maxHold, keep, unguarded);
  }

  /** Sets how long repeats of a {@link Key#of} key are refused after success: 5 s by default. */
  public Policy withContentWindow(Duration window) {
    zeroOrPositive("window", window);
    return new Policy(lease, window, idWindow, waitUpTo, maxHold, keep, unguarded);
  }

  /** Sets how long repeats of a {@link Key#id} key are refused after success: 24 h by default. */
  public Policy withIdWindow(Duration window) {
    zeroOrPositive("window", window);
    return new Policy(lease, contentWindow, window, waitUpTo, maxHold, keep, unguarded);
  }

  /** Sets both windows. Zero makes the guard a plain mutex. */
  public Policy withWindow(Duration window) {
    return withContentWindow(window).withIdWindow(window);
  }

  /**
   * Sets how long a repeat waits for the running call: not at all by default. It runs if that call
   * fails. An interrupt ends the wait as {@link Outcome.InProgress}, and its flag stays set.
   */
  public Policy withWaitUpTo(Duration wait) {
    zeroOrPositive("wait", wait);
    return new Policy(lease, contentWindow, idWindow, wait, maxHold, keep, unguarded);
  }

  /**
   * Stops renewal this long after the key was acquired, so that a stuck action blocks it for at
   * most one more lease. There is no limit by default.
   */
  public Policy withMaxHold(Duration maxHold) {
    positive("maximum hold", maxHold);
    return new Policy(lease, contentWindow, idWindow, waitUpTo, maxHold, keep, unguarded);
  }

  /**
   * Makes a failure that matches count as done, such as a time-out after which a charge may have
   * gone through. None does by default. If the predicate throws, the failure counts as done.
   */
  public Policy withKeepOnFailure(Predicate<Throwable> keep) {
    requireNonNull(keep, "keep");
    return new Policy(lease, contentWindow, idWindow, waitUpTo, maxHold, keep, unguarded);
  }

  /** Sets whether to run unguarded, and unconfirmed, when the store is down: not by default. */
  public Policy withRunOnStoreFailure(boolean run) {
    return new Policy(lease, contentWindow, idWindow, waitUpTo, maxHold, keep, run);
  }

  /** Returns what {@link #withLease} set. */
  public Duration lease() {
    return lease;
  }

  /** Returns what {@link #withContentWindow} set. */
  public Duration contentWindow() {
    return contentWindow;
  }

  /** Returns what {@link #withIdWindow} set. */
  public Duration idWindow() {
    return idWindow;
  }

  /** Returns what {@link #withWaitUpTo} set. */
  public Duration waitUpTo() {
    return waitUpTo;
  }

  /** Returns what {@link #withMaxHold} set. */
  public Optional<Duration> maxHold() {
    return Optional.ofNullable(maxHold);
  }

  /** Returns what {@link #withKeepOnFailure} set. */
  public Predicate<Throwable> keepOnFailure() {
    return keep;
  }

  /** Returns what {@link #withRunOnStoreFailure} set. */
  public boolean runOnStoreFailure() {
    return unguarded;
  }

  @Override
  public String toString() {
    return String.format(
        "Policy[lease=%s, contentWindow=%s, idWindow=%s, waitUpTo=%s, maxHold=%s,"
            + " runOnStoreFailure=%s]",
        lease, contentWindow, idWindow, waitUpTo, maxHold == null ? "none" : maxHold, unguarded);
  }

  static void positive(String name, Duration duration) {
    if (requireNonNull(duration, name).compareTo(SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "A " + name + " must be from 1 ms to 366 days, but is " + duration);
    }
  }

  private static void zeroOrPositive(String name, Duration duration) {
    if (!requireNonNull(duration, name).isZero()) {
      positive(name + " other than zero", duration);
    }
  }
}
