package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import reactor.core.publisher.Mono;

/** Spring's own {@code @Retryable}, which Boot 3 lacks. */
class FrameworkRetryTest {
  @EnableResilientMethods
  static class Bank {
    private final AtomicInteger attempts = new AtomicInteger();

    @Retryable(delay = 1)
    @RepeatGuarded(id = "#order")
    public Mono<Integer> charge(String order) {
      return Mono.fromSupplier(attempts::incrementAndGet).filter(attempt -> attempt >= 3).single();
    }
  }

  @Test
  void aMonosFailuresAreRetriedAndItsRefusalIsNot() {
    new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(AopAutoConfiguration.class, RepeatGuardAutoConfiguration.class))
        .withPropertyValues("repeatguard.provider=in-memory")
        .withUserConfiguration(Bank.class)
        .run(
            context -> {
              Mono<Integer> call = context.getBean(Bank.class).charge("tea");
              assertThat(call.block()).isEqualTo(3);
              assertThatThrownBy(call::block).isInstanceOf(RepeatException.class);
            });
  }
}
