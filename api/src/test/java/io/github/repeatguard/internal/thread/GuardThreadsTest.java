package io.github.repeatguard.internal.thread;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.internal.thread.Scheduler.Work;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GuardThreadsTest {
  @ParameterizedTest
  @EnumSource(Work.class)
  void workIsDoneOnceAlthoughItsThreadCannotStartAtFirst(Work work) {
    AtomicInteger refusals = new AtomicInteger();
    GuardThreads threads =
        new GuardThreads(
            job ->
                task -> {
                  if (refusals.getAndDecrement() > 0) {
                    throw new OutOfMemoryError("unable to create native thread");
                  }
                  return Daemons.named(job).newThread(task);
                });
    try {
      refusals.set(3);
      AtomicInteger runs = new AtomicInteger();
      threads.execute(work, runs::incrementAndGet);
      await().during(ofMillis(100)).atMost(ofSeconds(60)).until(() -> runs.get() == 1);
    } finally {
      threads.close();
    }
  }
}
