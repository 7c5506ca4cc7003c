package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Apps.eventually;
import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Two nodes on one store run these jobs for the length of the class. */
class ScheduledTest {
  private static final InMemoryLockProvider STORE = new InMemoryLockProvider();
  private static final List<Throwable> NOISE = new CopyOnWriteArrayList<>();
  private static final List<Long> SECONDS_RUN = new CopyOnWriteArrayList<>();
  private static final List<Long> SECONDS_FAILED = new CopyOnWriteArrayList<>();
  private static final AtomicInteger BY_RATE = new AtomicInteger();
  private static final AtomicInteger YEARLY = new AtomicInteger();
  private static final AtomicInteger SLOW_RUNS = new AtomicInteger();
  private static final AtomicInteger SLOW_NOW = new AtomicInteger();
  private static final AtomicInteger SLOW_AT_ONCE = new AtomicInteger();
  private static long startedAt;
  private static List<AnnotationConfigApplicationContext> nodes;

  @EnableScheduling
  static class Scheduling {
    @Bean
    ThreadPoolTaskScheduler taskScheduler() {
      ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
      scheduler.setPoolSize(5);
      scheduler.setErrorHandler(NOISE::add);
      return scheduler;
    }
  }

  static class Jobs {
    static volatile Runnable inYearly = () -> {};

    @Scheduled(cron = "${job.cron}")
    @RepeatGuarded(name = "${job.name}")
    public void everySecond() {
      SECONDS_RUN.add(second());
    }

    @Scheduled(cron = "* * * * * *")
    @RepeatGuarded
    public void fails() {
      SECONDS_FAILED.add(second());
      throw new UnsupportedOperationException();
    }

    @Scheduled(fixedRateString = "200ms")
    @RepeatGuarded
    public int byRate() {
      return BY_RATE.incrementAndGet();
    }

    @Scheduled(fixedDelay = 50)
    @RepeatGuarded
    public void slow() throws InterruptedException {
      SLOW_AT_ONCE.accumulateAndGet(SLOW_NOW.incrementAndGet(), Math::max);
      Thread.sleep(200);
      SLOW_NOW.decrementAndGet();
      SLOW_RUNS.incrementAndGet();
    }

    @Scheduled(cron = "@yearly")
    @RepeatGuarded
    public void yearly() {
      YEARLY.incrementAndGet();
      inYearly.run();
    }

    private static long second() {
      return (System.currentTimeMillis() + 100) / 1000;
    }
  }

  @BeforeAll
  static void start() {
    startedAt = System.currentTimeMillis();
    nodes = List.of(node(), node());
  }

  private static AnnotationConfigApplicationContext node() {
    AnnotationConfigApplicationContext node =
        Apps.of(
            List.of(),
            List.of(Scheduling.class, Jobs.class),
            "job.name=job",
            "job.cron=* * * * * *");
    node.registerBean(LockProvider.class, STORE::newClient);
    node.refresh();
    return node;
  }

  @AfterAll
  static void stop() {
    nodes.forEach(AnnotationConfigApplicationContext::close);
    STORE.close();
  }

  @Test
  void eachFiringRunsOnceWithNoNoiseEvenIfItFails() {
    int before = SECONDS_RUN.size();
    eventually(() -> assertThat(SECONDS_RUN).hasSizeGreaterThan(before + 2));
    List<Long> run = List.copyOf(SECONDS_RUN);
    assertThat(run).doesNotHaveDuplicates();
    // The default window of 5 s would allow no two in a row.
    assertThat(run).anyMatch(second -> run.contains(second + 1));
    assertThat(SECONDS_FAILED).isNotEmpty().doesNotHaveDuplicates();
    assertThat(NOISE).hasOnlyElementsOfType(UnsupportedOperationException.class);
  }

  @Test
  void aFixedRateRunsOnceInEachPeriod() {
    eventually(() -> assertThat(BY_RATE).hasValueGreaterThan(10));
    int runs = BY_RATE.get();
    assertThat((long) runs).isLessThanOrEqualTo((System.currentTimeMillis() - startedAt) / 200 + 3);
  }

  @Test
  void aJobThatOutlastsItsPeriodNeverOverlaps() {
    eventually(() -> assertThat(SLOW_RUNS).hasValueGreaterThan(5));
    assertThat(SLOW_AT_ONCE).hasValue(1);
  }

  @Test
  void aDirectCallIsOnlyKeptFromOverlapping() {
    Jobs here = nodes.get(0).getBean(Jobs.class);
    Jobs there = nodes.get(1).getBean(Jobs.class);
    here.yearly();
    Jobs.inYearly = () -> assertRepeat(there::yearly);
    here.yearly();
    assertThat(YEARLY).hasValue(2);
  }
}
