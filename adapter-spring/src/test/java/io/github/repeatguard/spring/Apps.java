package io.github.repeatguard.spring;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

/** Contexts that outlive a test method, with Boot's own set-up for the libraries that they name. */
final class Apps {
  static final List<String> DATABASE =
      List.of("DataSource", "JdbcTemplate", "DataSourceTransactionManager", "Transaction");

  private Apps() {}

  /** Finds auto-configurations by name, since Boot 3 and 4 keep them in different packages. */
  static AutoConfigurations boot(List<String> libraries) {
    List<String> names =
        Stream.concat(Stream.of("Aop", "RepeatGuard"), libraries.stream())
            .map(name -> "." + name + "AutoConfiguration")
            .toList();
    return AutoConfigurations.of(
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(candidate -> names.stream().anyMatch(candidate::endsWith))
            .map(candidate -> ClassUtils.resolveClassName(candidate, null))
            .toArray(Class<?>[]::new));
  }

  /** Returns a context that has not been refreshed. */
  static AnnotationConfigApplicationContext of(
      List<String> libraries, List<Class<?>> beans, String... properties) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    TestPropertyValues.of(properties).applyTo(context);
    ConfigurationPropertySources.attach(context.getEnvironment());
    beans.forEach(context::register);
    context.register(Configurations.getClasses(boot(libraries)));
    return context;
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(25))
        .untilAsserted(assertion);
  }
}
