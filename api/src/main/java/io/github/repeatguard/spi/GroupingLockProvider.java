package io.github.repeatguard.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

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
   * @param inFlightUnderLoad the calls of {@link #send} at once when callers are many. Fewer make
   *     larger batches, and more keep a store busy that works in several stages.
   */
  public record Limits(
      int maxInFlight, int maxCommands, boolean callerMaySend, int inFlightUnderLoad) {
    /** Refuses limits below one. */
    public Limits {
      if (maxInFlight < 1 || maxCommands < 1 || inFlightUnderLoad < 1) {
        throw new IllegalArgumentException(
            "maxInFlight, maxCommands and inFlightUnderLoad must be at least 1");
      }
    }

    /**
     * Under load, one batch is at the store while the next one gathers, which suits most stores.
     */
    public Limits(int maxInFlight, int maxCommands, boolean callerMaySend) {
      this(maxInFlight, maxCommands, callerMaySend, 2);
    }
  }

  private final String store;
  private final ProviderThreads threads;
  private final Limits limits;
  private final Grouper grouper;
  private final Map<Object, Grouper> shards = new ConcurrentHashMap<>();

  /**
   * Creates a provider that has started no thread yet.
   *
   * @param store names the store in messages, so it must show no password
   */
  @SuppressWarnings("this-escape") // nothing calls back before the first command
  protected GroupingLockProvider(String store, Limits limits) {
    this.store = store;
    this.threads = new ProviderThreads(store);
    this.limits = limits;
    this.grouper = newGrouper();
  }

  /**
   * Sends a batch, and answers or fails each command before it returns, unless it calls {@link
   * Command#answerLater}. The keys in a batch are distinct, its order means nothing, and its values
   * add up to at most 576 KiB. A thread that is still in here after the commands' deadline is
   * interrupted.
   *
   * @throws Exception to fail every command that has no answer yet
   */
  protected abstract void send(List<Command> batch) throws Exception;

  /**
   * Names the server that holds a key, if the store spreads its keys over several. Each shard has
   * its own queue and its own {@link Limits}, so a silent one delays no key of another. This must
   * not block, and its results are compared by {@code equals} and kept until the provider closes.
   *
   * @return the shard, or null if there is only one or it is not known
   */
  protected @Nullable Object shardOf(String key) {
    return null;
  }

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
    return requireNonNull(call(Command.acquire(key, entry, ttl)).live());
  }

  @Override
  public final boolean replace(String key, String token, Entry next, Duration ttl) {
    return call(Command.replace(key, token, next, ttl)).applied();
  }

  /** Queues the commands for this provider's own threads. */
  @Override
  public final void submit(List<Command> commands, Executor blocking) {
    byShard(commands).forEach(Grouper::enqueue);
  }

  /**
   * Returns once each command is answered or failed. Like a lone call, one batch for one server
   * goes out on this thread where the {@link Limits} allow it.
   */
  public final void submitAndWait(List<Command> commands) {
    Map<Grouper, List<Command>> byShard = byShard(commands);
    byShard.forEach(byShard.size() == 1 ? Grouper::sendOrEnqueue : Grouper::enqueue);
    // The last is answered last, so this thread is woken once.
    for (int i = commands.size() - 1; i >= 0; i--) {
      var unused = commands.get(i).await();
    }
  }

  @Override
  public final void release(String key, String token) {
    var unused = call(Command.release(key, token)).applied();
  }

  @Override
  public final Optional<Entry> read(String key) {
    return Optional.ofNullable(call(Command.read(key)).live());
  }

  @Override
  public final void close() {
    if (grouper.close()) {
      shards.values().forEach(Grouper::close);
      threads.close(this::closeClient);
    }
  }

  /** Returns the store's name, which shows no password. */
  @Override
  public String toString() {
    return store;
  }

  private Command call(Command command) {
    command.store = store;
    var unused = grouperOf(command).call(command);
    return command;
  }

  final void runInBackground(Runnable task) {
    threads.start(task);
  }

  private Map<Grouper, List<Command>> byShard(List<Command> commands) {
    Map<Grouper, List<Command>> byShard = new HashMap<>(2);
    for (Command command : commands) {
      command.store = store;
      byShard.computeIfAbsent(grouperOf(command), first -> new ArrayList<>()).add(command);
    }
    return byShard;
  }

  private Grouper grouperOf(Command command) {
    Object shard = shardOf(command.key());
    if (shard == null) {
      return grouper;
    }
    Grouper own = shards.computeIfAbsent(shard, first -> newGrouper());
    // Read after the shard is there, so that either this thread or the closing one sees the other.
    return grouper.isClosed() ? grouper : own;
  }

  private Grouper newGrouper() {
    return new Grouper(limits, this::send, this::whyStalled, threads, System::nanoTime);
  }
}
