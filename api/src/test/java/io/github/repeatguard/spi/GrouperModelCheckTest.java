package io.github.repeatguard.spi;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.GroupingLockProvider.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/** Lincheck explores how three threads can interleave in the grouper, with no watchdog to help. */
class GrouperModelCheckTest {
  private static final int INTERLEAVINGS = Integer.getInteger("grouper.interleavings", 250);

  /** One register behind one lane. Whoever opens the lane drains it. */
  private static final class Rig implements Grouper.Background {
    final AtomicReference<Entry> register = new AtomicReference<>();
    final AtomicInteger inFlight = new AtomicInteger();
    final Grouper grouper =
        new Grouper(new Limits(1, 2, true), this::send, () -> "", this, () -> 0);
    final Command first = GrouperTest.command(Kind.ACQUIRE, "k", "a", 0);
    final Command second = GrouperTest.command(Kind.ACQUIRE, "k", "b", 0);
    final Command third = GrouperTest.command(Kind.ACQUIRE, "k", "c", 0);
    volatile boolean broken;

    void send(List<Command> batch) {
      if (inFlight.incrementAndGet() != 1 || batch.size() != 1) {
        broken = true;
      }
      register.compareAndSet(null, batch.get(0).entry());
      batch.get(0).answerLive(register.get());
      inFlight.decrementAndGet();
    }

    @Override
    public void start(Runnable task) {
      task.run();
    }

    @Override
    public void tickWhile(BooleanSupplier tick) {}
  }

  @Test
  void everyCallerIsAnsweredAndAllSeeOneWinner() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          Rig rig = new Rig();
          race(
              () -> rig.grouper.call(rig.first),
              () -> rig.grouper.enqueue(rig.second),
              () -> rig.grouper.enqueue(rig.third));
          check(!rig.broken, "two batches were on one lane, or one key was twice in a batch");
          for (Command command : List.of(rig.first, rig.second, rig.third)) {
            check(command.isAnswered(), "a command was left behind");
            check(command.await().equals(rig.register.get()), "an answer is not the winner");
          }
        });
  }

  @Test
  void closingLeavesNobodyWaiting() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          Rig rig = new Rig();
          race(
              () -> rig.grouper.call(rig.first),
              () -> rig.grouper.enqueue(rig.second),
              rig.grouper::close);
          check(rig.first.isAnswered() && rig.second.isAnswered(), "a command was left behind");
        });
  }

  // AssertJ would be instrumented and explored too.
  private static void check(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }

  private static void race(Runnable... tasks) {
    List<Thread> threads = new ArrayList<>();
    for (Runnable task : tasks) {
      threads.add(new Thread(task));
    }
    threads.forEach(Thread::start);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
