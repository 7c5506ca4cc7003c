package io.github.repeatguard.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link LockProvider} method, as a value that can be queued and sent with others.
 * Any thread may answer it. The first answer or failure counts, and later ones are ignored.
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
  private final Duration ttl;

  /** An Entry, a Boolean or a Throwable. A free key is {@code false}. */
  private volatile @Nullable Object answer;

  // Set before the command is queued.
  @Nullable String store;
  long queuedAt;

  volatile boolean answersLater;

  private volatile @Nullable Thread waiter;
  private volatile @Nullable CompletableFuture<Command> answered;

  /** The next command on the same key that takes this one's answer instead of being sent. */
  volatile @Nullable Command duplicate;

  Command(Kind kind, String key, @Nullable String token, @Nullable Entry entry, Duration ttl) {
    this.kind = kind;
    this.key = requireNonNull(key, "key");
    this.token = token;
    this.entry = entry;
    this.ttl = ttl;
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
    return (ttl.toNanos() + 999_999) / 1_000_000;
  }

  /** Calls the provider's blocking method, and answers or fails this command with what it gives. */
  public void runOn(LockProvider provider) {
    if (isAnswered()) {
      return;
    }
    try {
      switch (kind) {
        case ACQUIRE -> answerLive(requireNonNull(provider.acquire(key, entry(), ttl), "no entry"));
        case REPLACE -> answerApplied(provider.replace(key, token(), entry(), ttl));
        case READ -> answerLive(provider.read(key).orElse(null));
        case RELEASE -> {
          provider.release(key, token());
          answerApplied(true);
        }
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  /**
   * Returns a stage that completes with this command once it is answered or failed, perhaps on a
   * thread of the provider, which its dependents must not block. Only the command's maker calls it.
   */
  public CompletionStage<Command> whenAnswered() {
    CompletableFuture<Command> stage = answered;
    if (stage == null) {
      answered = stage = new CompletableFuture<>();
      if (isAnswered()) {
        stage.complete(this);
      }
    }
    return stage;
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

  /**
   * Lets {@link GroupingLockProvider#send} return without answering this command, so that a key
   * that the store is slow to serve holds up no other. The command still fails at its deadline,
   * when {@code send} throws, or when the provider closes.
   */
  public void answerLater() {
    answersLater = true;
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
    if (result == null) {
      throw new StoreException("The store gave no answer to " + this);
    } else if (store == null && result instanceof StoreException known) {
      throw known;
    } else if (result instanceof Throwable cause) {
      String reason = cause instanceof StoreException ? cause.getMessage() : cause.toString();
      String message = (store == null ? "The store" : store) + " failed " + this + ": " + reason;
      throw cause instanceof UnreadableEntryException
          ? new UnreadableEntryException(message)
          : new StoreException(message, cause);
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
      // Set before the answer is read again, so either this thread or the answerer sees the other.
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
    for (Command next = this; next != null; next = next.duplicate) {
      if (ANSWER.compareAndSet(next, null, result)) {
        LockSupport.unpark(next.waiter);
        CompletableFuture<Command> stage = next.answered;
        if (stage != null) {
          stage.complete(next);
        }
      }
    }
  }
}
