package io.github.repeatguard.spi;

import io.github.repeatguard.spi.Command.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * A provider that sends the calls of concurrent threads together. A subclass says only how it sends
 * a list of commands.
 *
 * <p>A lone caller goes straight through, and nobody waits on a timer: commands queue only while
 * earlier ones are on their way. Shared batches are sent on this provider's own daemon threads, so
 * no caller's interrupt or transaction touches them. At most 65,536 commands wait, each for at most
 * 8 seconds. A call works on an interrupted thread, and leaves its flag set.
 */
public abstract class GroupingLockProvider implements LockProvider {
  /**
   * What a store's client can take.
   *
   * @param maxInFlight the most calls of {@link #send} at once, such as the size of the pool
   * @param maxCommands the most commands in a batch
   * @param callerMaySend whether a lone caller may send its own command on its own thread, which
   *     saves two thread switches. That is right only if the client's own time-outs end {@link
   *     #send} within 10 seconds, it cannot join the caller's transaction, and an interrupt in it
   *     harms no other call.
   */
  public record Limits(int maxInFlight, int maxCommands, boolean callerMaySend) {
    /** Refuses limits below one. */
    public Limits {
      if (maxInFlight < 1 || maxCommands < 1) {
        throw new IllegalArgumentException("maxInFlight and maxCommands must be at least 1");
      }
    }
  }

  private final String store;
  private final ProviderThreads threads;
  private final Grouper grouper;

  /**
   * Creates a provider that has started no thread yet.
   *
   * @param store names the store in messages, so it must show no password
   */
  @SuppressWarnings("this-escape") // nothing calls back before the first command
  protected GroupingLockProvider(String store, Limits limits) {
    this.store = store;
    this.threads = new ProviderThreads(store);
    this.grouper = new Grouper(limits, this::send, this::whyStalled, threads, System::nanoTime);
  }

  /**
   * Sends a batch, and answers or fails each command before it returns. The keys in a batch are
   * distinct, its order means nothing, and its values add up to at most 576 KiB. A thread that is
   * still in here after the commands' deadline is interrupted.
   *
   * @throws Exception to fail every command that has no answer yet
   */
  protected abstract void send(List<Command> batch) throws Exception;

  /** Closes what the subclass owns. Called once, by {@link #close}. */
  protected void closeClient() {}

  /** Returns advice for the message of a call that reached its deadline. */
  protected String whyStalled() {
    return "Check that it is up and can be reached.";
  }

  /**
   * Runs {@code sweep} on a daemon thread until this provider closes, with a pause of {@code pause}
   * before each run. A failure is logged, and closing interrupts it.
   */
  protected final void sweepEvery(Duration pause, Runnable sweep) {
    threads.repeat(pause, sweep);
  }

  @Override
  public final Entry acquire(String key, Entry entry, Duration ttl) {
    return (Entry) call(new Command(Kind.ACQUIRE, key, null, entry, ttl));
  }

  @Override
  public final boolean replace(String key, String token, Entry next, Duration ttl) {
    return (Boolean) call(new Command(Kind.REPLACE, key, token, next, ttl));
  }

  /**
   * Queues a {@link #replace} and returns at once, so that one thread can renew many leases. The
   * stage completes on a thread of this provider, which its dependents must not block.
   */
  public final CompletionStage<Boolean> replaceAsync(
      String key, String token, Entry next, Duration ttl) {
    Command command = new Command(Kind.REPLACE, key, token, next, ttl);
    CompletableFuture<Object> answer = new CompletableFuture<>();
    command.future = answer;
    grouper.enqueue(command);
    return answer.thenApply(result -> (Boolean) orThrow(command, result));
  }

  @Override
  public final void release(String key, String token) {
    call(new Command(Kind.RELEASE, key, token, null, Duration.ZERO));
  }

  @Override
  public final Optional<Entry> read(String key) {
    Object live = call(new Command(Kind.READ, key, null, null, Duration.ZERO));
    return live instanceof Entry entry ? Optional.of(entry) : Optional.empty();
  }

  @Override
  public final void close() {
    if (grouper.close()) {
      threads.close(this::closeClient);
    }
  }

  /** Returns the store's name, which shows no password. */
  @Override
  public String toString() {
    return store;
  }

  private Object call(Command command) {
    return orThrow(command, grouper.call(command));
  }

  private Object orThrow(Command command, Object result) {
    if (result instanceof Throwable cause) {
      String reason = cause instanceof StoreException ? cause.getMessage() : cause.toString();
      String message = store + " failed " + command + ": " + reason;
      throw cause instanceof UnreadableEntryException
          ? new UnreadableEntryException(message)
          : new StoreException(message, cause);
    }
    return result;
  }
}
