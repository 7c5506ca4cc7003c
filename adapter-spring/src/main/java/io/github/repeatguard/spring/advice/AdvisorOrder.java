package io.github.repeatguard.spring.advice;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Makes the key's advisor the first of a proxy and the guard's the last. Order values cannot:
 * {@code @Async} puts itself before all others, and {@code @Transactional} has the lowest value
 * there is. This has no order itself, and so comes after the post-processors that add those.
 */
final class AdvisorOrder implements SmartInstantiationAwareBeanPostProcessor {
  private final GuardedBeans guarded;

  /** Beans in a cycle, whose proxy was handed out early and is not seen here again. */
  private final Set<String> early = ConcurrentHashMap.newKeySet();

  AdvisorOrder(GuardedBeans guarded) {
    this.guarded = guarded;
  }

  @Override
  public Object getEarlyBeanReference(Object bean, String name) {
    arrange(bean, name);
    early.add(name);
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!early.remove(name)) {
      arrange(bean, name);
    }
    return bean;
  }

  private void arrange(Object bean, String name) {
    List<Advised> layers = new ArrayList<>();
    for (Object o = bean; o instanceof Advised proxy; o = AopProxyUtils.getSingletonTarget(o)) {
      layers.add(proxy);
    }
    List<Advised> guarding = layers.stream().filter(proxy -> guardIn(proxy) != null).toList();
    if (guarding.isEmpty()) {
      return;
    }
    Advised innermost = guarding.get(guarding.size() - 1);
    GuardedClass target = guarded.classOf(requireNonNull(innermost.getTargetClass()));
    if (guarding.stream().anyMatch(Advised::isFrozen)) {
      throw target.refusal("the proxy of the bean '" + name + "' is frozen; do not freeze it");
    } else if (layers.stream()
        .takeWhile(proxy -> proxy != innermost)
        .flatMap(proxy -> Stream.of(proxy.getAdvisors()))
        .anyMatch(
            advisor -> advisor instanceof AsyncAnnotationAdvisor || Retries.isRetry(advisor))) {
      throw target.refusal(
          "@Async or a retry is on a second proxy around the bean '"
              + name
              + "', where the guard cannot see it; move it to another bean");
    }
    target.checkReachableThrough(innermost);
    Advisor guard = requireNonNull(guardIn(innermost));
    guarding.forEach(proxy -> proxy.removeAdvisor(guard));
    Retries.surroundIn(innermost, target);
    if (target.hasReactiveMethod()) {
      Monos.deferEachAdviceIn(innermost, target);
    }
    innermost.addAdvisor(0, new KeyAdvisor(target));
    innermost.addAdvisor(guard);
    guarded.arranged(name, target);
  }

  private static @Nullable Advisor guardIn(Advised proxy) {
    return Stream.of(proxy.getAdvisors())
        .filter(GuardAdvisor.class::isInstance)
        .findAny()
        .orElse(null);
  }
}
