package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.text.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How long a guard holds and remembers keys, and what it does on failure. A policy is immutable.
 * Each duration is at most 366 days; one out of range gives {@link IllegalArgumentException}.
 */
public final class Policy {
  private static final Policy DEFAULTS = new Policy(new Values());

  /** Changed only before a policy takes it, whose final field then makes it safe to share. */
  private static final class Values implements Cloneable {
    Duration lease = Duration.ofSeconds(30);
    Duration contentWindow = Duration.ofSeconds(5);
    Duration idWindow = Duration.ofHours(24);
    Duration waitUpTo = Duration.ZERO;
    @Nullable Duration maxHold;
    Predicate<Throwable> keep = failure -> false;
    Predicate<Throwable> free = failure -> false;
    boolean atMostOnce;
    boolean unguarded;

    Values copy() {
      try {
        return (Values) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Values values;

  private Policy(Values values) {
    this.values = values;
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
    return with(next -> next.lease = Durations.positive("lease", lease));
  }

  /** Sets how long repeats of a {@link Key#of} key are refused after success: 5 s by default. */
  public Policy withContentWindow(Duration window) {
    return with(next -> next.contentWindow = zeroOrPositive("window", window));
  }

  /** Sets how long repeats of a {@link Key#id} key are refused after success: 24 h by default. */
  public Policy withIdWindow(Duration window) {
    return with(next -> next.idWindow = zeroOrPositive("window", window));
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
    return with(next -> next.waitUpTo = zeroOrPositive("wait", wait));
  }

  /**
   * Stops renewal this long after the key was acquired, so that a stuck action blocks it for at
   * most one more lease. There is no limit by default.
   */
  public Policy withMaxHold(Duration maxHold) {
    return with(next -> next.maxHold = Durations.positive("maximum hold", maxHold));
  }

  /**
   * Makes a failure that matches count as done, such as a time-out after which a charge may have
   * gone through. None does by default. If the predicate throws, the failure counts as done.
   */
  public Policy withKeepOnFailure(Predicate<Throwable> keep) {
    return with(next -> next.keep = requireNonNull(keep, "keep"));
  }

  /**
   * Makes a failure that matches free the key, even after a commit or under {@link
   * #withAtMostOnce}. It is for a failure that is known to leave nothing behind, such as a declined
   * card. None matches by default, and {@link #withKeepOnFailure} is asked first.
   */
  public Policy withFreeOnFailure(Predicate<Throwable> leavesNothing) {
    return with(next -> next.free = requireNonNull(leavesNothing, "leavesNothing"));
  }

  /**
   * Sets whether a call that dies, loses its lease, throws or rolls back leaves its key {@link
   * Outcome.InDoubt}. It is for side effects that no transaction covers, and costs two more round
   * trips. By default it is off, and a retry runs.
   */
  public Policy withAtMostOnce(boolean on) {
    return with(next -> next.atMostOnce = on);
  }

  /** Sets whether to run unguarded, and unconfirmed, when the store is down: not by default. */
  public Policy withRunOnStoreFailure(boolean run) {
    return with(next -> next.unguarded = run);
  }

  /** Returns what {@link #withLease} set. */
  public Duration lease() {
    return values.lease;
  }

  /** Returns what {@link #withContentWindow} set. */
  public Duration contentWindow() {
    return values.contentWindow;
  }

  /** Returns what {@link #withIdWindow} set. */
  public Duration idWindow() {
    return values.idWindow;
  }

  /** Returns what {@link #withWaitUpTo} set. */
  public Duration waitUpTo() {
    return values.waitUpTo;
  }

  /** Returns what {@link #withMaxHold} set. */
  public Optional<Duration> maxHold() {
    return Optional.ofNullable(values.maxHold);
  }

  /** Returns what {@link #withKeepOnFailure} set. */
  public Predicate<Throwable> keepOnFailure() {
    return values.keep;
  }

  /** Returns what {@link #withFreeOnFailure} set. */
  public Predicate<Throwable> freeOnFailure() {
    return values.free;
  }

  /** Returns what {@link #withAtMostOnce} set. */
  public boolean atMostOnce() {
    return values.atMostOnce;
  }

  /** Returns what {@link #withRunOnStoreFailure} set. */
  public boolean runOnStoreFailure() {
    return values.unguarded;
  }

  @Override
  public String toString() {
    return String.format(
        "Policy[lease=%s, contentWindow=%s, idWindow=%s, waitUpTo=%s, maxHold=%s,"
            + " atMostOnce=%s, runOnStoreFailure=%s]",
        lease(),
        contentWindow(),
        idWindow(),
        waitUpTo(),
        maxHold().map(Object::toString).orElse("none"),
        atMostOnce(),
        runOnStoreFailure());
  }

  private Policy with(Consumer<Values> change) {
    Values next = values.copy();
    change.accept(next);
    return new Policy(next);
  }

  private static Duration zeroOrPositive(String name, Duration duration) {
    return requireNonNull(duration, name).isZero()
        ? duration
        : Durations.positive(name + " other than zero", duration);
  }
}
