package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Import;
import org.springframework.core.OverridingClassLoader;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.SimpleTransactionStatus;
import reactor.core.publisher.Mono;

class StartUpTest {
  private static final ApplicationContextRunner APP =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(AopAutoConfiguration.class, RepeatGuardAutoConfiguration.class))
          .withPropertyValues("repeatguard.provider=in-memory");

  interface Paying {
    @RepeatGuarded
    Mono<String> pay();
  }

  static class LateArgument {
    @RepeatGuarded
    public Mono<String> pay(Mono<String> order) {
      return order;
    }
  }

  static class Upload {
    @RepeatGuarded
    public Mono<String> pay(FilePart invoice) {
      return Mono.just(invoice.filename());
    }
  }

  static class Job {
    @Scheduled(fixedRate = 60_000)
    @RepeatGuarded
    public Mono<Void> run() {
      return Mono.empty();
    }
  }

  static class BlockingManager implements PlatformTransactionManager {
    @Override
    public TransactionStatus getTransaction(TransactionDefinition definition) {
      return new SimpleTransactionStatus();
    }

    @Override
    public void commit(TransactionStatus status) {}

    @Override
    public void rollback(TransactionStatus status) {}
  }

  @EnableTransactionManagement
  @Import({BlockingManager.class, Shop.class})
  static class BlockingTransactions {}

  private static void assertRefused(ApplicationContextRunner app, String reason) {
    app.run(context -> assertThat(context).getFailure().hasMessageContaining(reason));
  }

  @Test
  void whatTheGuardCannotFollowStopsStartUp() {
    assertRefused(APP.withBean(Streaming.class), "the work of a Flow");
    assertRefused(APP.withBean(LateArgument.class), "order is a Mono");
    assertRefused(APP.withBean(Upload.class), "invoice is a FilePart");
    assertRefused(APP.withBean(Job.class), "a scheduled method cannot return a Mono");
    assertRefused(
        APP.withUserConfiguration(BlockingTransactions.class), "ReactiveTransactionManager");
  }

  @Test
  void soDoesASuspendingFunctionThatSpringCannotIntercept() throws ClassNotFoundException {
    ClassLoader lacking =
        new OverridingClassLoader(new FilteredClassLoader("kotlinx.coroutines.reactor")) {
          @Override
          protected boolean isEligibleForOverriding(String name) {
            return name.equals(Streaming.class.getName());
          }
        };
    assertRefused(
        APP.withBean(lacking.loadClass(Streaming.class.getName())), "kotlinx-coroutines-reactor");
  }

  @Test
  void aPlainProxyRefusesAMono() {
    APP.run(
        context ->
            assertThatThrownBy(
                    () -> context.getBean(RepeatGuard.class).proxy(Paying.class, Mono::empty))
                .hasMessageContaining("only the Spring starter"));
  }
}
