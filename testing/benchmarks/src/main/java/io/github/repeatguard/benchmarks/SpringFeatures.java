package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuarded;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** The annotation in a Spring Boot application, on the starter's own guard. */
final class SpringFeatures implements AutoCloseable {
  static final String ANNOTATION = "@RepeatGuarded in Spring";

  @EnableAutoConfiguration(exclude = KafkaAutoConfiguration.class)
  @Import(Checkout.class)
  static final class Application {
    @Bean
    JsonMapper json() {
      return new JsonMapper();
    }
  }

  /** What Boot's actuator sets up: each observation feeds a timer. */
  static final class Observed {
    @Bean
    MeterRegistry meters() {
      return new SimpleMeterRegistry();
    }

    @Bean
    ObservationRegistry observations(MeterRegistry meters) {
      ObservationRegistry registry = ObservationRegistry.create();
      registry
          .observationConfig()
          .observationHandler(DefaultMeterObservationHandler.builder(meters).build());
      return registry;
    }
  }

  static class Checkout {
    @RepeatGuarded
    public void plain(String user, String order) {}

    @RepeatGuarded(id = "#request.order")
    public void byId(Request request) {}

    @RepeatGuarded(atMostOnce = true)
    public void atMostOnce(String user, String order) {}

    @RepeatGuarded(id = "#request.order", replay = true, window = "1m")
    public Order replayed(Request request, int lines) {
      return Order.withLines(lines);
    }

    @RepeatGuarded
    public Mono<String> reactive(String user, String order) {
      return Mono.just(order);
    }

    @Transactional
    @RepeatGuarded
    public void inTransaction(String user, String order) {}
  }

  private final List<ConfigurableApplicationContext> applications = new ArrayList<>();
  private final Bench bench;

  SpringFeatures(Bench bench) {
    this.bench = bench;
  }

  void addTo(Catalog catalog) {
    Checkout shop = start(Application.class);
    Checkout observed = start(Application.class, Observed.class);
    catalog.fresh(ANNOTATION, r -> shop.plain(r.user(), r.order()));
    catalog.fresh(ANNOTATION + ", observed", r -> observed.plain(r.user(), r.order()));
    catalog.fresh(ANNOTATION + ", id expression", shop::byId);
    catalog.fresh(ANNOTATION + ", at most once", r -> shop.atMostOnce(r.user(), r.order()));
    catalog.fresh(ANNOTATION + ", Mono", r -> shop.reactive(r.user(), r.order()).block());
    for (int lines : new int[] {3, 1000}) {
      String name = "%s, replay of an order of %,d lines".formatted(ANNOTATION, lines);
      catalog.fresh(name + ", first call", request -> shop.replayed(request, lines));
      catalog.add(
          name + ", repeat",
          () -> {
            Request request = Request.number(Request.freshSeries());
            shop.replayed(request, lines);
            return n -> shop.replayed(request, lines);
          });
    }
    if (bench.site.isSql()) {
      catalog.fresh(
          ANNOTATION + ", in a transaction", r -> shop.inTransaction(r.user(), r.order()));
    }
  }

  private Checkout start(Class<?>... sources) {
    SpringApplicationBuilder builder = Boot.application(sources);
    if (bench.site.isSql()) {
      builder.properties(Boot.onDatabase(bench));
    } else {
      builder.properties(
          "spring.autoconfigure.exclude=" + DataSourceAutoConfiguration.class.getName());
      if (bench.site == Site.MEMORY) {
        builder.properties(
            "repeatguard.provider=in-memory",
            "repeatguard.content-window=" + FeatureCost.MEMORY_WINDOW,
            "repeatguard.id-window=" + FeatureCost.MEMORY_WINDOW);
      } else {
        builder.properties(
            "repeatguard.provider=" + bench.site.provider,
            "repeatguard.url=" + bench.server().url());
      }
    }
    ConfigurableApplicationContext application = builder.run();
    applications.add(application);
    Checkout shop = application.getBean(Checkout.class);
    Calls.check(shop.getClass() != Checkout.class, "Spring made no proxy");
    return shop;
  }

  @Override
  public void close() {
    applications.forEach(ConfigurableApplicationContext::close);
  }
}
