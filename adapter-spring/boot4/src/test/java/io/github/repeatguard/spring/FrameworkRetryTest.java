package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.repeatguard.RepeatGuarded;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.resilience.retry.MethodRetryEvent;

/** Spring's own {@code @Retryable}, which Boot 3 lacks. */
class FrameworkRetryTest {
  @EnableResilientMethods
  static class Retrying {}

  static class Bank {
    private int attempts;

    @Retryable(delay = 1)
    @RepeatGuarded(window = "10m")
    public int charge(String order) {
      if (++attempts < 3) {
        throw new IllegalStateException("The bank is busy");
      }
      return attempts;
    }
  }

  @Test
  void failuresAreRetriedWithTheKeyHeldAndARefusalIsNot() {
    new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(AopAutoConfiguration.class, RepeatGuardAutoConfiguration.class))
        .withPropertyValues("repeatguard.provider=in-memory")
        .withUserConfiguration(Retrying.class, Bank.class)
        .run(
            context -> {
              Bank bank = context.getBean(Bank.class);
              List<Throwable> betweenAttempts = new ArrayList<>();
              context.addApplicationListener(
                  event -> {
                    if (event instanceof MethodRetryEvent) {
                      betweenAttempts.add(catchThrowable(() -> bank.charge("tea")));
                    }
                  });
              assertThat(bank.charge("tea")).isEqualTo(3);
              assertThatThrownBy(() -> bank.charge("tea"))
                  .hasMessageContaining("already been done");
              assertThat(betweenAttempts)
                  .hasSize(2)
                  .allSatisfy(refusal -> assertThat(refusal).hasMessageContaining("running now"));
            });
  }
}
