package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.retry.annotation.Retry;
import io.github.resilience4j.spring6.fallback.CompletionStageFallbackDecorator;
import io.github.resilience4j.spring6.fallback.FallbackDecorators;
import io.github.resilience4j.spring6.fallback.FallbackExecutor;
import io.github.resilience4j.spring6.retry.configure.RetryAspect;
import io.github.resilience4j.spring6.retry.configure.RetryConfigurationProperties;
import io.github.resilience4j.spring6.spelresolver.SpelResolver;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Recover;
import org.springframework.retry.annotation.Retryable;
import org.springframework.retry.backoff.Sleeper;
import org.springframework.transaction.annotation.Transactional;

class RetryTest {
  /** What the fallbacks were given. */
  private static final List<Throwable> RECOVERED = new CopyOnWriteArrayList<>();

  /** Runs in the pause between two attempts. */
  private static volatile Runnable betweenAttempts;

  @EnableRetry
  static class Libraries {
    @Bean
    Sleeper sleeper() {
      return millis -> betweenAttempts.run();
    }

    @Bean
    RetryAspect resilience4j() {
      RetryRegistry retries =
          RetryRegistry.of(RetryConfig.custom().waitDuration(Duration.ofMillis(1)).build());
      retries.retry("bank").getEventPublisher().onRetry(event -> betweenAttempts.run());
      SpelResolver plain = (method, arguments, text) -> text;
      FallbackDecorators decorators =
          new FallbackDecorators(List.of(new CompletionStageFallbackDecorator()));
      return new RetryAspect(
          new RetryConfigurationProperties(),
          retries,
          List.of(),
          new FallbackExecutor(plain, decorators),
          plain,
          null);
    }
  }

  static class Bank {
    @Retryable(backoff = @Backoff(5000))
    @RepeatGuarded
    public int springRetry(@KeyIgnore IntSupplier charge) {
      return charge.getAsInt();
    }

    @Retryable(backoff = @Backoff(5000))
    @Transactional
    @RepeatGuarded
    public int transactional(@KeyIgnore IntSupplier charge) {
      return charge.getAsInt();
    }

    @Retry(name = "bank", fallbackMethod = "fallback")
    @RepeatGuarded
    public int resilience4j(@KeyIgnore IntSupplier charge) {
      return charge.getAsInt();
    }

    @Retry(name = "bank", fallbackMethod = "fallbackLater")
    @RepeatGuarded
    public CompletableFuture<Integer> later(@KeyIgnore IntSupplier charge) {
      return CompletableFuture.supplyAsync(charge::getAsInt);
    }

    @Retryable(backoff = @Backoff(5000))
    @RepeatGuarded(atMostOnce = true, replay = true)
    public int once(@KeyIgnore IntSupplier charge) {
      return charge.getAsInt();
    }

    @Recover
    public int recover(Throwable failure) {
      return fallback(failure);
    }

    public int fallback(Throwable failure) {
      RECOVERED.add(failure);
      return -1;
    }

    public CompletableFuture<Integer> fallbackLater(Throwable failure) {
      return CompletableFuture.completedFuture(fallback(failure));
    }
  }

  private final AtomicInteger attempts = new AtomicInteger();
  private final AtomicInteger refusedBetween = new AtomicInteger();

  @BeforeEach
  void reset() {
    RECOVERED.clear();
    betweenAttempts = () -> {};
  }

  private static ApplicationContextRunner bank(String store) {
    return IN_MEMORY
        .withConfiguration(Apps.boot(Apps.DATABASE))
        .withPropertyValues(
            "spring.datasource.url=" + Contexts.newDatabase(), "repeatguard.provider=" + store)
        .withUserConfiguration(Libraries.class)
        .withBean(Bank.class);
  }

  private static List<ToIntFunction<IntSupplier>> methodsOf(Bank bank) {
    return List.of(
        bank::springRetry,
        bank::transactional,
        bank::resilience4j,
        charge -> bank.later(charge).join());
  }

  private int thirdTimeLucky() {
    if (attempts.incrementAndGet() < 3) {
      throw new IllegalStateException("The bank is busy");
    }
    return 7;
  }

  @ParameterizedTest
  @ValueSource(strings = {"in-memory", "jdbc"})
  void failuresAreRetriedWithTheKeyHeldAndARefusalIsNot(String store) {
    bank(store)
        .run(
            context -> {
              for (ToIntFunction<IntSupplier> method : methodsOf(context.getBean(Bank.class))) {
                attempts.set(0);
                refusedBetween.set(0);
                betweenAttempts =
                    () -> {
                      assertThatThrownBy(() -> method.applyAsInt(() -> 0))
                          .hasMessageContaining("running now");
                      refusedBetween.incrementAndGet();
                    };
                assertThat(method.applyAsInt(this::thirdTimeLucky)).isEqualTo(7);
                assertThatThrownBy(() -> method.applyAsInt(() -> 0))
                    .hasMessageContaining("already been done");
                assertThat(refusedBetween).hasValue(2);
              }
              assertThat(RECOVERED).isEmpty();
            });
  }

  @Test
  void aFallbackIsNoSuccess() {
    bank("in-memory")
        .run(
            context -> {
              for (ToIntFunction<IntSupplier> method : methodsOf(context.getBean(Bank.class))) {
                assertThat(method.applyAsInt(() -> Integer.parseInt("down"))).isEqualTo(-1);
                assertThat(method.applyAsInt(() -> 7)).isEqualTo(7);
              }
              assertThat(RECOVERED).hasSize(4);
            });
  }

  @Test
  void allAttemptsAreOneRunUnderAtMostOnce() {
    bank("in-memory")
        .run(
            context -> {
              assertThat(context.getBean(Bank.class).once(this::thirdTimeLucky)).isEqualTo(7);
              assertThat(context.getBean(Bank.class).once(() -> 0)).isEqualTo(7);
            });
  }
}
