package io.github.repeatguard.spi;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One read or conditional write of a {@link VersionedLockProvider}. The thread that was given it
 * reports how it ended. A write with no report counts as refused, and is followed by a read.
 *
 * @param <V> the store's version of a record
 */
public final class Step<V> {
  /** What the store must do, atomically. */
  public enum Kind {
    /** Reads the record, linearizably. */
    READ,
    /** Writes the record if the key has none. */
    INSERT,
    /** Writes the record if the key's has the expected version. */
    UPDATE,
    /** Deletes the key's record if it has the expected version. */
    DELETE
  }

  /**
   * A record in the store, which may have expired.
   *
   * @param <V> the store's version of a record
   * @param entry what the key holds
   * @param expiresAt the first millisecond since the epoch, by the store's clock, when it is not
   *     live
   * @param version never matches a different record of the key, even after a deletion
   */
  public record Stored<V>(Entry entry, long expiresAt, V version) {}

  enum Result {
    REFUSED,
    APPLIED,
    FOUND
  }

  record LateReport(CompletionStage<?> ready, Runnable report) {}

  final Command command;
  private final Kind kind;
  private final @Nullable V expected;
  private final long expiresAt;
  Result result = Result.REFUSED;
  @Nullable Stored<V> stored;
  @Nullable LateReport late;

  Step(Command command, Kind kind, @Nullable V expected, long expiresAt) {
    this.command = command;
    this.kind = kind;
    this.expected = expected;
    this.expiresAt = expiresAt;
  }

  /** Returns what the store must do. */
  public Kind kind() {
    return kind;
  }

  /** Returns the key. */
  public String key() {
    return command.key();
  }

  /** Returns the version that an update or a delete expects. */
  public V expected() {
    return requireNonNull(expected, "only an update or a delete expects a version");
  }

  /** Returns the entry that an insert or an update writes. */
  public Entry entry() {
    return command.entry();
  }

  /** Returns the expiry that an insert or an update writes. */
  public long expiresAt() {
    return expiresAt;
  }

  /** Reports that an insert or an update applied, and the version that it made. */
  public void wrote(V version) {
    result = Result.APPLIED;
    stored = new Stored<>(entry(), expiresAt, version);
  }

  /** Reports that a delete applied. */
  public void deleted() {
    result = Result.APPLIED;
  }

  /** Reports what a read saw, or what a refused write is known to have met. */
  public void found(@Nullable Stored<V> current) {
    result = Result.FOUND;
    stored = current;
  }

  /**
   * Lets the other steps go on without this one, whose reply is slow to come. Once {@code ready}
   * has completed, in any way, a thread of the provider runs {@code report}, which reports on this
   * step.
   */
  public void reportLater(CompletionStage<?> ready, Runnable report) {
    late = new LateReport(ready, report);
  }

  /** Fails this step's call alone. */
  public void fail(Throwable cause) {
    command.fail(cause);
  }
}
