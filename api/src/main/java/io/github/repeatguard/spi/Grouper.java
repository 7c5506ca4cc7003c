package io.github.repeatguard.spi;

import io.github.repeatguard.spi.GroupingLockProvider.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns concurrent commands into batches.
 *
 * <p>A lane is the right to have one batch on its way. Whoever queues a command then tries to open
 * a lane, and whoever leaves a lane then looks at the queue, so no command is left behind. Callers
 * wait without a timer, which is cheaper; a watchdog enforces their deadline.
 */
final class Grouper {
  static final int MAX_QUEUED = 65_536;
  static final long DEADLINE_NANOS = TimeUnit.SECONDS.toNanos(8);

  /** A queue that stands still this long is behind a slow batch, and gets one more lane. */
  static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final int TURNS = 2;

  interface Sender {
    void send(List<Command> batch) throws Exception;
  }

  interface Background {
    void start(Runnable task);

    /** Calls {@code tick} every few milliseconds until it returns false. */
    void tickWhile(BooleanSupplier tick);
  }

  private final Limits limits;
  private final Sender sender;
  private final Supplier<String> whyStalled;
  private final Background background;
  private final LongSupplier nanoTime;
  private final LaneCount laneCount;

  private final Queue<Command> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger queued = new AtomicInteger();
  private final AtomicInteger lanes = new AtomicInteger();
  private final Queue<Drain> drains = new ConcurrentLinkedQueue<>();

  /** Commands that have been sent and left their lane, and that the provider will answer later. */
  private final Queue<Command> outstanding = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean watched = new AtomicBoolean();
  private final AtomicBoolean closed = new AtomicBoolean();

  Grouper(
      Limits limits,
      Sender sender,
      Supplier<String> whyStalled,
      Background background,
      LongSupplier nanoTime) {
    this.limits = limits;
    this.sender = sender;
    this.whyStalled = whyStalled;
    this.background = background;
    this.nanoTime = nanoTime;
    this.laneCount = new LaneCount(limits.maxInFlight(), limits.inFlightUnderLoad());
  }

  /** Returns the command's answer, which is a Throwable if it failed. */
  Object call(Command command) {
    if (enterAsCaller()) {
      sendAsCaller(List.of(command));
    } else {
      enqueue(command);
      if (laneCount.isCrowded()) {
        giveWay(command);
      }
    }
    return command.await();
  }

  /**
   * Sends as many of the commands as make one batch on this thread, if it may, and queues the rest.
   */
  void sendOrEnqueue(List<Command> commands) {
    List<Command> rest = commands;
    if (commands.size() <= limits.maxCommands() && enterAsCaller()) {
      Batch batch = new Batch();
      rest = batch.fill(commands);
      sendAsCaller(batch.commands());
    }
    if (!rest.isEmpty()) {
      enqueue(rest);
    }
  }

  private boolean enterAsCaller() {
    return limits.callerMaySend() && !closed.get() && queue.isEmpty() && enter(laneCount.lanes());
  }

  private void sendAsCaller(List<Command> batch) {
    boolean interrupted = Thread.interrupted();
    try {
      interrupted |= send(batch, /* wasQueued= */ false);
    } finally {
      leave();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * In a crowd, the answer has often come by the time that the other callers have had their turn.
   * That saves a sleep and a wake-up, which are most of a grouped call's cost. A virtual thread
   * parks cheaply as it is. Measured in the race on Redis, with 200 threads on 2 cores: 123,000
   * calls a second at 11 microseconds of processor time each, against 78,500 at 16 with no yields.
   */
  @SuppressWarnings("ThreadPriorityCheck") // nothing but speed depends on it
  private static void giveWay(Command command) {
    if (!Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
      for (int turns = 0; turns < TURNS && !command.isAnswered(); turns++) {
        Thread.yield();
      }
    }
  }

  void enqueue(Command command) {
    enqueue(List.of(command));
  }

  /** Queues them all before a lane opens, so that they leave together. */
  void enqueue(List<Command> commands) {
    long now = nanoTime.getAsLong();
    for (Command command : commands) {
      if (queued.incrementAndGet() > MAX_QUEUED) {
        queued.decrementAndGet();
        command.fail(
            new StoreException(MAX_QUEUED + " calls are already waiting. " + whyStalled.get()));
      } else {
        command.queuedAt = now;
        queue.add(command);
      }
    }
    if (closed.get()) {
      failAll(closedFailure());
      return;
    }
    drainIfBelow(laneCount.lanes());
    startWatchdog();
  }

  private void startWatchdog() {
    if (!watched.get() && watched.compareAndSet(false, true)) {
      try {
        background.tickWhile(this::watch);
      } catch (OutOfMemoryError noThread) {
        // Nobody may wait with no deadline. The next caller tries for a watchdog again.
        watched.set(false);
        failAll(noThread);
      }
    }
  }

  /** Fails whatever waits, and returns whether this call was the first to close. */
  boolean close() {
    boolean first = closed.compareAndSet(false, true);
    failAll(closedFailure());
    return first;
  }

  boolean isClosed() {
    return closed.get();
  }

  private static StoreException closedFailure() {
    return new StoreException("the provider is closed");
  }

  private void failAll(Throwable failure) {
    for (Command command; (command = poll()) != null; ) {
      command.fail(failure);
    }
    for (Drain drain : drains) {
      drain.taken.forEach(command -> command.fail(failure));
    }
    outstanding.forEach(command -> command.fail(failure));
  }

  private boolean enter(int limit) {
    for (int open; (open = lanes.get()) < limit; ) {
      if (lanes.compareAndSet(open, open + 1)) {
        return true;
      }
    }
    return false;
  }

  private void leave() {
    lanes.decrementAndGet();
    drainIfBelow(laneCount.lanes());
  }

  private void drainIfBelow(int limit) {
    if (!queue.isEmpty() && enter(limit)) {
      try {
        background.start(new Drain());
      } catch (OutOfMemoryError noThread) {
        lanes.decrementAndGet(); // The watchdog sees the queue stand still, and tries again.
      }
    }
  }

  private @Nullable Command poll() {
    Command command = queue.poll();
    if (command != null) {
      queued.decrementAndGet();
    }
    return command;
  }

  /**
   * Leaves every command answered, failed or outstanding, and returns whether an interrupt was
   * consumed.
   */
  private boolean send(List<Command> batch, boolean wasQueued) {
    long start = nanoTime.getAsLong();
    Throwable failure = null;
    try {
      sender.send(batch);
      laneCount.record(nanoTime.getAsLong() - start, batch.size() * lanes.get() + queued.get());
    } catch (Throwable e) {
      failure = e;
    }
    for (Command command : batch) {
      if (command.answersLater && failure == null) {
        if (!wasQueued) {
          command.queuedAt = start;
        }
        outstanding.add(command);
        if (closed.get()) {
          command.fail(closedFailure());
        } else {
          startWatchdog();
        }
      } else if (command.answersLater || !command.isAnswered()) {
        command.fail(failure != null ? failure : new StoreException("the provider gave no answer"));
      }
    }
    return failure instanceof InterruptedException;
  }

  /** Fails what is overdue, and returns whether anything is left to watch. */
  private boolean watch() {
    long now = nanoTime.getAsLong();
    for (Drain drain : drains) {
      drain.failOverdue(now);
    }
    outstanding.removeIf(command -> endsBy(now, command));
    Command head;
    while ((head = queue.peek()) != null && now - head.queuedAt >= DEADLINE_NANOS) {
      if (queue.remove(head)) {
        queued.decrementAndGet();
        head.fail(overdue());
      }
    }
    if (head != null && now - head.queuedAt >= PATIENCE_NANOS) {
      drainIfBelow(limits.maxInFlight());
    }
    watched.set(false);
    // The queue is read first, because a command moves from there into a drain and on.
    return !(queue.isEmpty() && drains.isEmpty() && outstanding.isEmpty())
        && watched.compareAndSet(false, true);
  }

  /**
   * Returns whether an outstanding command and its duplicates are over, failing them if overdue.
   */
  private boolean endsBy(long now, Command command) {
    if (now - command.queuedAt >= DEADLINE_NANOS) {
      command.fail(overdue());
    }
    Command duplicate = command.duplicate;
    return command.isAnswered() && (duplicate == null || duplicate.isAnswered());
  }

  private StoreException overdue() {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(DEADLINE_NANOS);
    return new StoreException("no answer within " + seconds + " s. " + whyStalled.get());
  }

  /** Owns a lane, and sends batches on it until the queue is empty. */
  private final class Drain implements Runnable {
    /** Every command that has left the queue for this lane, about oldest first. */
    volatile List<Command> taken = List.of();

    /** The thread to interrupt once all its callers have given up. Guarded by this. */
    private @Nullable Thread sending;

    @Override
    public void run() {
      drains.add(this);
      try {
        do {
          List<Command> rest = take();
          while (!rest.isEmpty()) {
            rest = sendSome(rest);
          }
        } while (!queue.isEmpty() && lanes.get() <= laneCount.lanes());
      } finally {
        drains.remove(this);
        leave();
      }
    }

    private List<Command> take() {
      List<Command> commands = new ArrayList<>();
      for (Command next; commands.size() < limits.maxCommands() && (next = poll()) != null; ) {
        commands.add(next);
      }
      taken = commands;
      if (closed.get()) {
        failAll(closedFailure());
      }
      return commands;
    }

    /** Sends what fits in one batch, and returns the rest. */
    private List<Command> sendSome(List<Command> commands) {
      Batch batch = new Batch();
      List<Command> rest = batch.fill(commands);
      if (!batch.commands().isEmpty()) {
        setSending(Thread.currentThread());
        send(batch.commands(), /* wasQueued= */ true);
        setSending(null);
        // The watchdog may have failed a command just before a duplicate was attached to it.
        for (Command command : batch.commands()) {
          if (!command.answersLater
              && command.duplicate != null
              && !command.duplicate.isAnswered()) {
            command.fail(overdue());
          }
        }
      }
      return rest;
    }

    private synchronized void setSending(@Nullable Thread thread) {
      sending = thread;
      if (thread == null) {
        Thread.interrupted();
      }
    }

    synchronized void failOverdue(long now) {
      List<Command> commands = taken;
      if (commands.isEmpty() || now - commands.get(0).queuedAt < DEADLINE_NANOS) {
        return;
      }
      boolean abandoned = true;
      for (Command command : commands) {
        if (now - command.queuedAt < DEADLINE_NANOS) {
          abandoned = false;
        } else if (!command.isAnswered()) {
          command.fail(overdue());
        }
      }
      if (abandoned && sending != null) {
        sending.interrupt();
        sending = null;
      }
    }
  }
}
