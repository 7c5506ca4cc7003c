package io.github.repeatguard.spi;

import static io.github.repeatguard.spi.Command.Kind.ACQUIRE;
import static io.github.repeatguard.spi.Command.Kind.RELEASE;
import static io.github.repeatguard.spi.Command.Kind.REPLACE;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spi.ServerClock.Reading;
import io.github.repeatguard.spi.Step.Kind;
import io.github.repeatguard.spi.Step.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A provider for a store that can compare and set a record, but cannot compare a token or a time. A
 * subclass runs {@link Step}s, tells the server's time, and sweeps expired records.
 *
 * <p>Acquiring a free key takes one step, and so does replacing or releasing an entry that this
 * client acquired. An expired record is deleted before any call reports its key as free, so that a
 * renewal which is still on its way cannot bring it back.
 *
 * @param <V> the store's version of a record
 */
public abstract class VersionedLockProvider<V> extends GroupingLockProvider {
  private static final int TIMEOUT_SECONDS = 7;

  private final ServerClock clock = new ServerClock(System::nanoTime, System::currentTimeMillis);
  private final RecentWrites<V> recent = new RecentWrites<>();

  /**
   * Creates a provider that has started no thread yet.
   *
   * @param store names the store in messages, so it must show no password
   */
  protected VersionedLockProvider(String store, Limits limits) {
    super(store, limits);
  }

  /**
   * Runs steps on distinct keys, and reports on each.
   *
   * @param deadline the {@link System#nanoTime} at which to throw {@link TimeoutException}
   * @throws Exception to fail every step that has not applied
   */
  protected abstract void run(List<Step<V>> steps, long deadline) throws Exception;

  /**
   * Asks the server for its time, in milliseconds since the epoch.
   *
   * @param deadline the {@link System#nanoTime} at which to throw {@link TimeoutException}
   */
  protected abstract long serverMillis(long deadline) throws Exception;

  /** Returns the deadline for work that starts now. */
  protected static long deadline() {
    return System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
  }

  @Override
  protected final void send(List<Command> batch) throws Exception {
    Round first = new Round(deadline());
    runRounds(
        () -> {
          for (Command command : batch) {
            first.begin(command);
          }
          return first;
        });
  }

  private void runRounds(Callable<Round> first) throws Exception {
    try {
      for (Round round = first.call(); !round.steps.isEmpty(); ) {
        round = round.finish();
      }
    } catch (TimeoutException e) {
      throw new StoreException("no answer within " + TIMEOUT_SECONDS + " s. " + whyStalled(), e);
    }
  }

  /**
   * The steps that one round left behind. One thread takes up all whose replies have come. With a
   * thread and a reading of the clock for each, a slow batch would make the client slower still.
   */
  private final class LateSteps {
    private final long deadline;
    private final Queue<Step<V>> ready = new ConcurrentLinkedQueue<>();

    /** Whoever raises it from zero starts the thread, which runs until it is zero again. */
    private final AtomicInteger pending = new AtomicInteger();

    LateSteps(long deadline) {
      this.deadline = deadline;
    }

    void add(Step<V> step) {
      ready.add(step);
      if (pending.getAndIncrement() == 0) {
        runInBackground(this::resumeAll);
      }
    }

    private void resumeAll() {
      List<Step<V>> steps;
      do {
        steps = Stream.generate(ready::remove).limit(pending.get()).toList();
        resume(steps);
      } while (pending.addAndGet(-steps.size()) > 0);
    }

    private void resume(List<Step<V>> steps) {
      Round round = new Round(deadline);
      for (Step<V> step : steps) {
        try {
          requireNonNull(step.late).report().run();
          round.answerIfApplied(step);
        } catch (RuntimeException e) {
          step.fail(e);
        }
      }
      try {
        runRounds(() -> round.after(steps));
      } catch (Exception e) {
        steps.forEach(step -> step.fail(e));
      }
    }
  }

  /** The steps that go to the store together, planned with one reading of its clock. */
  private final class Round {
    final List<Step<V>> steps = new ArrayList<>();
    private final long deadline;
    private @Nullable Reading now;
    private @Nullable LateSteps leftBehind;

    Round(long deadline) {
      this.deadline = deadline;
    }

    void begin(Command command) throws Exception {
      if (command.kind() == ACQUIRE) {
        write(command, null);
        return;
      }
      boolean hasToken = command.kind() == REPLACE || command.kind() == RELEASE;
      Stored<V> guess = hasToken ? recent.take(command.key(), command.token()) : null;
      if (guess == null) {
        read(command);
      } else {
        // With its own token, a command always goes on to a write, which checks the guess.
        meet(command, guess);
      }
    }

    /** Runs the steps, answers the commands that they settle, and plans the rest. */
    Round finish() throws Exception {
      if (System.nanoTime() - deadline >= 0) {
        throw new TimeoutException();
      }
      try {
        run(steps, deadline);
      } finally {
        steps.forEach(this::answerIfApplied);
      }
      steps.removeIf(this::leaveBehind);
      return after(steps);
    }

    /** Returns whether a step is to be reported later, and if so arranges for that. */
    private boolean leaveBehind(Step<V> step) {
      Step.LateReport late = step.late;
      if (late == null) {
        return false;
      }
      step.command.answerLater();
      LateSteps shared = leftBehind != null ? leftBehind : new LateSteps(deadline);
      leftBehind = shared;
      var unused = late.ready().whenComplete((reply, failure) -> shared.add(step));
      return true;
    }

    /** Plans the round that follows steps which have been reported on. */
    Round after(List<Step<V>> reported) throws Exception {
      Round next = new Round(deadline);
      for (Step<V> step : reported) {
        if (step.command.isAnswered()) {
          continue;
        }
        if (step.result == Step.Result.FOUND) {
          next.meet(step.command, step.stored);
        } else {
          next.read(step.command);
        }
      }
      return next;
    }

    private void answerIfApplied(Step<V> step) {
      if (step.result != Step.Result.APPLIED) {
        return;
      }
      Command command = step.command;
      Stored<V> written = step.stored;
      if (written == null) {
        answerFree(command);
      } else if (command.kind() == ACQUIRE) {
        recent.put(command.key(), written);
        command.answerLive(written.entry());
      } else {
        // A new token marks the end of the work, and such an entry is seldom changed again.
        if (has(written, command.token())) {
          recent.put(command.key(), written);
        }
        command.answerApplied(true);
      }
    }

    private void meet(Command command, @Nullable Stored<V> current) throws Exception {
      if (command.kind() == ACQUIRE) {
        if (current == null || hasExpired(current)) {
          write(command, current);
        } else {
          command.answerLive(current.entry());
        }
      } else if (current == null || isAnothers(current, command)) {
        answerFree(command);
      } else if (command.kind() == RELEASE || hasExpired(current)) {
        steps.add(new Step<>(command, Kind.DELETE, current.version(), 0));
      } else if (command.kind() != REPLACE) {
        command.answerLive(current.entry());
      } else if (has(current, command.token())) {
        write(command, current);
      } else {
        command.answerApplied(true); // It has met its own next entry.
      }
    }

    private void read(Command command) {
      steps.add(new Step<>(command, Kind.READ, null, 0));
    }

    private void write(Command command, @Nullable Stored<V> over) throws Exception {
      // The clock drops fractions, so the TTL starts with its next millisecond.
      long expiresAt = now().latest() + 1 + command.ttlMillis();
      steps.add(
          over == null
              ? new Step<>(command, Kind.INSERT, null, expiresAt)
              : new Step<>(command, Kind.UPDATE, over.version(), expiresAt));
    }

    private boolean hasExpired(Stored<V> stored) throws Exception {
      if (now().earliest() < stored.expiresAt() && stored.expiresAt() <= now().latest()) {
        now = clock.ask(() -> serverMillis(deadline));
      }
      return stored.expiresAt() <= now().earliest();
    }

    private Reading now() throws Exception {
      if (now == null) {
        now = clock.estimate(() -> serverMillis(deadline));
      }
      return now;
    }
  }

  private static void answerFree(Command command) {
    if (command.kind() == Command.Kind.READ) {
      command.answerLive(null);
    } else {
      command.answerApplied(false);
    }
  }

  private static boolean isAnothers(Stored<?> stored, Command command) {
    return switch (command.kind()) {
      case RELEASE -> !has(stored, command.token());
      case REPLACE -> !has(stored, command.token()) && !has(stored, command.entry().token());
      case ACQUIRE, READ -> false;
    };
  }

  private static boolean has(Stored<?> stored, String token) {
    return stored.entry().token().equals(token);
  }
}
