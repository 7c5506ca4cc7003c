package io.github.repeatguard.spring.advice;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Keeps the guard open for the tasks that executors finish at shutdown. Spring destroys the
 * executors, then this bean, and then the guard. Listener containers stop before any of that.
 */
final class GuardShutdown implements BeanPostProcessor, SmartInitializingSingleton, DisposableBean {
  static final String BEAN = "repeatGuardShutdown";

  /** Enough for a task that has just left its queue to reach the guard, which then waits for it. */
  private static final Duration MOMENT = Duration.ofSeconds(1);

  private final ConfigurableListableBeanFactory beans;
  private final Duration limit;
  private final List<ExecutorService> pools = new CopyOnWriteArrayList<>();

  GuardShutdown(ConfigurableListableBeanFactory beans, Environment environment) {
    this.beans = beans;
    this.limit =
        Binder.get(environment)
            .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
            .orElse(Duration.ofSeconds(30));
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Executor && beans.containsBeanDefinition(name) && beans.isSingleton(name)) {
      beans.registerDependentBean(BEAN, name);
      if (bean instanceof ThreadPoolTaskExecutor executor) {
        pools.add(executor.getThreadPoolExecutor());
      } else if (bean instanceof ExecutorService pool) {
        pools.add(pool);
      }
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String guard : beans.getBeanNamesForType(RepeatGuard.class)) {
      beans.registerDependentBean(guard, BEAN);
    }
  }

  /** Unless it is told to wait, Spring only tells an executor to finish its queue, and goes on. */
  @Override
  public void destroy() throws InterruptedException {
    long start = System.nanoTime();
    List<ExecutorService> busy = pools.stream().filter(GuardShutdown::hasBacklog).toList();
    for (ExecutorService pool : pools) {
      Duration patience = busy.contains(pool) ? limit : MOMENT;
      if (pool.isShutdown()) {
        var unused =
            pool.awaitTermination(patience.toNanos() - (System.nanoTime() - start), NANOSECONDS);
      }
    }
  }

  /** A scheduler's queue holds tasks that are not due. Other pools may not show their queue. */
  private static boolean hasBacklog(ExecutorService pool) {
    return !(pool instanceof ScheduledExecutorService)
        && !(pool instanceof ThreadPoolExecutor threads && threads.getQueue().isEmpty());
  }
}
