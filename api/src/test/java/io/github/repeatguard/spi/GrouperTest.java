package io.github.repeatguard.spi;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.GroupingLockProvider.Limits;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Drives the grouper's clock, threads and watchdog by hand. */
@Timeout(120)
class GrouperTest {
  private final AtomicLong now = new AtomicLong();
  private final AtomicInteger refusals = new AtomicInteger();
  private final Queue<Runnable> started = new ConcurrentLinkedQueue<>();
  private final Queue<BooleanSupplier> watchdogs = new ConcurrentLinkedQueue<>();
  private final List<List<Command>> batches = new CopyOnWriteArrayList<>();
  private Grouper.Sender store = batch -> batch.forEach(c -> c.answerLive(c.entry()));
  private final Grouper grouper =
      new Grouper(
          new Limits(8, 100, true),
          batch -> {
            batches.add(batch);
            store.send(batch);
          },
          () -> "Check the pool.",
          new Grouper.Background() {
            @Override
            public void start(Runnable task) {
              if (refusals.getAndDecrement() > 0) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              started.add(task);
            }

            @Override
            public void tickWhile(BooleanSupplier tick) {
              if (refusals.getAndDecrement() > 0) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              watchdogs.add(tick);
            }
          },
          now::get);

  static Command command(Kind kind, String key, String token, int bytes) {
    return new Command(kind, key, "old", new Entry(token, new byte[bytes]), ofSeconds(1));
  }

  private Command queue(Kind kind, String key, int bytes) {
    Command command = command(kind, key, "t" + now.incrementAndGet(), bytes);
    grouper.enqueue(command);
    return command;
  }

  private void drain() {
    for (Runnable task; (task = started.poll()) != null; ) {
      task.run();
    }
  }

  private void tickAfter(long nanos) {
    now.addAndGet(nanos);
    watchdogs.removeIf(tick -> !tick.getAsBoolean());
  }

  @Test
  void aThreadThatCannotStartCostsNoLaneAndNoDeadline() {
    for (int i = 0; i < 20; i++) {
      refusals.set(2);
      assertThat(queue(Kind.ACQUIRE, "k", 0).await()).isInstanceOf(OutOfMemoryError.class);
    }
    refusals.set(1);
    Command delayed = queue(Kind.ACQUIRE, "k", 0);
    tickAfter(Grouper.PATIENCE_NANOS);
    drain();
    assertThat(delayed.live()).isEqualTo(delayed.entry());

    Command silent = queue(Kind.ACQUIRE, "k", 0);
    tickAfter(Grouper.DEADLINE_NANOS);
    assertThat(silent.await()).isInstanceOf(StoreException.class);
  }

  @Test
  void aLoneCallerSendsOnItsOwnThreadAndKeepsItsInterrupt() {
    store = batch -> batch.get(0).answerApplied(!Thread.currentThread().isInterrupted());
    Thread.currentThread().interrupt();
    Object answer = grouper.call(command(Kind.REPLACE, "k", "t", 0));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(answer).isEqualTo(true);
    assertThat(started).isEmpty();
  }

  @Test
  void aCallerWithManyKeysSendsOneBatchItselfAndQueuesWhatDoesNotFit() {
    Command small = command(Kind.ACQUIRE, "a", "t", 10);
    Command large = command(Kind.ACQUIRE, "b", "t", 513 * 1024);
    Command over = command(Kind.ACQUIRE, "c", "t", 513 * 1024);
    grouper.sendOrEnqueue(List.of(small, large, over));
    assertThat(batches).containsExactly(List.of(small, large));
    drain();
    assertThat(over.live()).isEqualTo(over.entry());

    batches.clear();
    grouper.sendOrEnqueue(
        IntStream.range(0, 101).mapToObj(i -> command(Kind.ACQUIRE, "k" + i, "t", 0)).toList());
    assertThat(batches).as("several batches share one deadline in the queue").isEmpty();
    drain();
    assertThat(batches).map(List::size).containsExactly(100, 1);
  }

  @Test
  void batchesKeepToTheirLimitsOfCountAndBytes() {
    IntStream.range(0, 250).forEach(i -> queue(Kind.ACQUIRE, "k" + i, 0));
    drain();
    IntStream.range(0, 3).forEach(i -> queue(Kind.ACQUIRE, "k" + i, 513 * 1024));
    drain();
    assertThat(batches).map(List::size).containsExactly(100, 100, 50, 1, 1, 1);
    tickAfter(0);
    assertThat(watchdogs).isEmpty();
  }

  @Test
  void acquiresOfOneKeyShareAnAnswerAndOtherCommandsWaitTheirTurn() {
    Command first = queue(Kind.ACQUIRE, "k", 0);
    Command replace = queue(Kind.REPLACE, "k", 0);
    Command second = queue(Kind.ACQUIRE, "k", 0);
    drain();
    assertThat(batches).containsExactly(List.of(first), List.of(replace));
    assertThat(second.await()).isEqualTo(first.entry());
  }

  @Test
  void aFailureReachesOnlyTheCommandsWithNoAnswer() {
    Error failure = new LinkageError();
    store =
        batch -> {
          batch.get(0).answerApplied(true);
          throw failure;
        };
    List<Command> both = List.of(queue(Kind.REPLACE, "a", 0), queue(Kind.REPLACE, "b", 0));
    drain();
    assertThat(both).map(Command::await).containsExactly(true, failure);
  }

  @Test
  void aCommandThatIsAnsweredLaterHoldsNoLaneAndItsDuplicatesFollow() {
    store = batch -> batch.forEach(Command::answerLater);
    Command first = queue(Kind.ACQUIRE, "k", 0);
    Command duplicate = queue(Kind.ACQUIRE, "k", 0);
    for (int i = 0; i < 20; i++) {
      drain();
      queue(Kind.ACQUIRE, "k" + i, 0);
    }
    assertThat(batches).hasSize(20);
    assertThat(List.of(first, duplicate)).noneMatch(Command::isAnswered);

    first.answerLive(first.entry());
    assertThat(duplicate.live()).isEqualTo(first.entry());
  }

  @Test
  void aCommandThatIsAnsweredLaterStillEndsAtItsDeadlineOrAtClose() {
    store = batch -> batch.forEach(Command::answerLater);
    Command forgotten = queue(Kind.ACQUIRE, "a", 0);
    drain();
    tickAfter(Grouper.DEADLINE_NANOS - 1000);
    Command open = queue(Kind.ACQUIRE, "b", 0);
    drain();
    tickAfter(1000);
    assertThat((Throwable) forgotten.await()).hasMessageContaining("8 s");
    assertThat(open.isAnswered()).isFalse();

    grouper.close();
    assertThat((Throwable) open.await()).hasMessageContaining("closed");
  }

  @Test
  void theQueueIsBounded() {
    IntStream.range(0, Grouper.MAX_QUEUED).forEach(i -> queue(Kind.ACQUIRE, "k" + i, 0));
    assertThat((Throwable) queue(Kind.ACQUIRE, "over", 0).await())
        .hasMessageContaining("already waiting");
    drain();
    assertThat(queue(Kind.ACQUIRE, "fits", 0).isAnswered()).isFalse();
  }

  @Test
  void aStalledStoreFailsEveryCallerAtTheDeadlineAndFreesItsLane() throws InterruptedException {
    store = batch -> new CountDownLatch(1).await();
    List<Command> commands =
        IntStream.range(0, 300).mapToObj(i -> queue(Kind.ACQUIRE, "k" + i % 70, 0)).toList();
    Thread lane = new Thread(started.remove());
    lane.start();
    await().atMost(ofSeconds(60)).until(() -> !batches.isEmpty());
    tickAfter(Grouper.DEADLINE_NANOS - 1000);
    assertThat(commands).noneMatch(Command::isAnswered);
    store = batch -> {};
    tickAfter(1000);
    assertThat(commands)
        .allSatisfy(c -> assertThat((Throwable) c.await()).isInstanceOf(StoreException.class));
    assertThat((Throwable) commands.get(0).await())
        .hasMessageContainingAll("8 s", "Check the pool.");
    lane.join();
  }

  @Test
  void aQueueBehindSlowBatchesGetsAnotherLane() {
    IntStream.range(0, 20).forEach(i -> queue(Kind.ACQUIRE, "k" + i, 0));
    int before = started.size();
    tickAfter(Grouper.PATIENCE_NANOS);
    assertThat(started).hasSize(before + 1);
  }

  @Test
  void closingFailsWhatWaitsAndWhatComesLater() {
    Command waiting = queue(Kind.ACQUIRE, "k", 0);
    assertThat(List.of(grouper.close(), grouper.close())).containsExactly(true, false);
    assertThat(List.of(waiting.await(), grouper.call(command(Kind.READ, "k", "t", 0))))
        .allSatisfy(answer -> assertThat((Throwable) answer).hasMessageContaining("closed"));
    assertThat(batches).isEmpty();
  }
}
