package io.github.repeatguard.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link LockProvider} method, on its way through a {@link GroupingLockProvider}. Any
 * thread may answer it. The first answer or failure counts, and later ones are ignored.
 */
public final class Command {
  /** The {@link LockProvider} method that was called. */
  public enum Kind {
    /** Needs {@link #answerLive} with the live entry afterwards. */
    ACQUIRE,
    /** Needs {@link #answerApplied}. */
    REPLACE,
    /** Needs {@link #answerApplied}, whose argument is ignored. */
    RELEASE,
    /** Needs {@link #answerLive}, with null for a free key. */
    READ
  }

  private static final AtomicReferenceFieldUpdater<Command, Object> ANSWER =
      AtomicReferenceFieldUpdater.newUpdater(Command.class, Object.class, "answer");

  private final Kind kind;
  private final String key;
  private final @Nullable String token;
  private final @Nullable Entry entry;
  private final long ttlMillis;

  /** An Entry, a Boolean or a Throwable. A free key is {@code false}. */
  private volatile @Nullable Object answer;

  // The caller sets these before it queues the command.
  @Nullable CompletableFuture<Object> future;
  long queuedAt;

  private volatile @Nullable Thread waiter;

  /** The next command that takes this one's answer instead of being sent. */
  volatile @Nullable Command rider;

  Command(Kind kind, String key, @Nullable String token, @Nullable Entry entry, Duration ttl) {
    this.kind = kind;
    this.key = requireNonNull(key, "key");
    this.token = token;
    this.entry = entry;
    this.ttlMillis = (ttl.toNanos() + 999_999) / 1_000_000;
  }

  /** Returns a call of {@link LockProvider#acquire}. */
  public static Command acquire(String key, Entry entry, Duration ttl) {
    return new Command(Kind.ACQUIRE, key, null, entry, ttl);
  }

  /** Returns a call of {@link LockProvider#replace}. */
  public static Command replace(String key, String token, Entry next, Duration ttl) {
    return new Command(Kind.REPLACE, key, token, next, ttl);
  }

  /** Returns a call of {@link LockProvider#release}. */
  public static Command release(String key, String token) {
    return new Command(Kind.RELEASE, key, token, null, Duration.ZERO);
  }

  /** Returns a call of {@link LockProvider#read}. */
  public static Command read(String key) {
    return new Command(Kind.READ, key, null, null, Duration.ZERO);
  }

  /** Returns which method was called. */
  public Kind kind() {
    return kind;
  }

  /** Returns the key. */
  public String key() {
    return key;
  }

  /** Returns the token that a replace or a release expects. */
  public String token() {
    return requireNonNull(token, "only a replace or a release expects a token");
  }

  /** Returns the entry that an acquire or a replace writes. */
  public Entry entry() {
    return requireNonNull(entry, "only an acquire or a replace writes an entry");
  }

  /** Returns the TTL of an acquire or a replace, rounded up to whole milliseconds. */
  public long ttlMillis() {
    return ttlMillis;
  }

  /** Answers an acquire or a read. */
  public void answerLive(@Nullable Entry live) {
    end(live == null ? false : live);
  }

  /** Answers a replace or a release. */
  public void answerApplied(boolean applied) {
    end(applied);
  }

  /** Fails this command alone. Its caller gets a {@link StoreException} with this cause. */
  public void fail(Throwable cause) {
    end(cause);
  }

  /** Returns whether this command has been answered or failed. */
  public boolean isAnswered() {
    return answer != null;
  }

  /**
   * Returns the answer to an acquire or a read.
   *
   * @throws StoreException if the command failed or has no answer
   */
  public @Nullable Entry live() {
    return result() instanceof Entry live ? live : null;
  }

  /**
   * Returns the answer to a replace.
   *
   * @throws StoreException if the command failed or has no answer
   */
  public boolean applied() {
    return result().equals(true);
  }

  private Object result() {
    Object result = answer;
    if (result == null || result instanceof Throwable) {
      throw new StoreException("The store failed " + this + ": " + result);
    }
    return result;
  }

  @Override
  public String toString() {
    return kind + " " + key;
  }

  int valueBytes() {
    return entry == null ? 0 : entry.value().length;
  }

  /** Waits for the answer, through interrupts, whose flag stays set. */
  Object await() {
    boolean interrupted = false;
    Object result;
    if (answer == null) {
      // Set before the next look at the answer, so either that look or the answerer sees the other.
      waiter = Thread.currentThread();
    }
    while ((result = answer) == null) {
      LockSupport.park(this);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return result;
  }

  private void end(Object result) {
    for (Command next = this; next != null; next = next.rider) {
      if (ANSWER.compareAndSet(next, null, result)) {
        LockSupport.unpark(next.waiter);
        if (next.future != null) {
          next.future.complete(result);
        }
      }
    }
  }
}
