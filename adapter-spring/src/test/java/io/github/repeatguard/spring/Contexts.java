package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.RepeatException;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Small application contexts, which start in a few milliseconds. */
public final class Contexts {
  public static final ApplicationContextRunner WITHOUT_STORE =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  AopAutoConfiguration.class, RepeatGuardAutoConfiguration.class));

  public static final ApplicationContextRunner IN_MEMORY =
      WITHOUT_STORE.withPropertyValues(
          "repeatguard.provider=in-memory", "repeatguard.content-window=10m");

  private Contexts() {}

  /** Returns the messages of the start-up failure and all its causes. */
  static String failureOf(ApplicationContextRunner runner) {
    StringBuilder messages = new StringBuilder();
    runner.run(
        context -> {
          assertThat(context).hasFailed();
          for (Throwable t = context.getStartupFailure(); t != null; t = t.getCause()) {
            messages.append(t.getMessage()).append('\n');
          }
        });
    return messages.toString();
  }

  static HikariDataSource pool(String url, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  static String newDatabase() {
    return "jdbc:h2:mem:" + UUID.randomUUID();
  }

  static void assertRepeat(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(RepeatException.class);
  }
}
