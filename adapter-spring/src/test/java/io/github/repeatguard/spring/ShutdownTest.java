package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class ShutdownTest {
  private static final List<Integer> DONE = new CopyOnWriteArrayList<>();

  @EnableAsync
  static class Finishing {
    @Bean
    ThreadPoolTaskExecutor taskExecutor() {
      ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
      executor.setWaitForTasksToCompleteOnShutdown(true);
      return executor;
    }
  }

  @EnableAsync
  static class Awaited {
    @Bean
    ThreadPoolTaskExecutor taskExecutor() {
      ThreadPoolTaskExecutor executor = new Finishing().taskExecutor();
      executor.setAwaitTerminationSeconds(60);
      return executor;
    }
  }

  @EnableAsync
  static class Plain {
    @Bean(destroyMethod = "shutdown")
    ExecutorService taskExecutor() {
      return Executors.newSingleThreadExecutor();
    }
  }

  static class Jobs {
    @Async
    @RepeatGuarded
    public void run(int job) throws InterruptedException {
      Thread.sleep(60);
      DONE.add(job);
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Awaited.class, Finishing.class, Plain.class})
  void queuedJobsRunBeforeTheGuardCloses(Class<?> executor) {
    DONE.clear();
    Contexts.IN_MEMORY
        .withUserConfiguration(executor, Jobs.class)
        .run(
            context -> {
              for (int job = 0; job < 5; job++) {
                context.getBean(Jobs.class).run(job);
              }
            });
    assertThat(DONE).containsExactly(0, 1, 2, 3, 4);
  }
}
