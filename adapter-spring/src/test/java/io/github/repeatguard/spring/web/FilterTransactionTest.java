package io.github.repeatguard.spring.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.TenantSource;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import io.github.repeatguard.spring.web.ledger.FilterPayment;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Store;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.http.HttpServletRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The filter in front of JPA on PostgreSQL, with its keys in that database and in Redis. */
class FilterTransactionTest {
  private static final List<Store> STORES = List.of(Store.POSTGRESQL, Store.REDIS);
  private static final Map<Store, App> APPS = new EnumMap<>(Store.class);

  @EnableAutoConfiguration
  @AutoConfigurationPackage(basePackageClasses = FilterPayment.class)
  static class Application {
    /** With tenants the filter takes its key later, so one of the two applications has them. */
    @Bean
    @ConditionalOnProperty(name = "repeatguard.provider", havingValue = "redis")
    TenantSource tenants() {
      return () -> "a";
    }
  }

  static class Payments {
    @PersistenceContext EntityManager entities;

    @Transactional
    public void book(String request, boolean thenFail) {
      entities.persist(new FilterPayment(request));
      entities.flush();
      if (thenFail) {
        throw new IllegalStateException("Out of stock");
      }
    }

    /** Is not declared read-only, as in many applications, and writes nothing. */
    @Transactional
    public long count(String request) {
      return entities
          .createQuery("select count(*) from FilterPayment where request = ?1", Long.class)
          .setParameter(1, request)
          .getSingleResult();
    }
  }

  @RestController
  static class Handlers {
    @Autowired Payments payments;

    /** Does the steps of the path, in their order. */
    @PostMapping({"/do/{steps}", "/form/{steps}"})
    ResponseEntity<String> act(
        @RequestBody String id, @PathVariable List<String> steps, HttpServletRequest request)
        throws InterruptedException {
      for (String step : steps) {
        switch (step) {
          case "commit" -> payments.book(id, false);
          case "rollback" -> payments.book(id, true);
          case "read" -> payments.count(id);
          case "throw" -> throw new IllegalStateException("The mail server is down");
          case "answered" -> throw new UnsupportedOperationException(id);
          case "release" -> RepeatGuardFilter.release(request);
          case "hang" -> hangIfDoomed();
          default -> {
            return ResponseEntity.status(Integer.parseInt(step)).body("ran");
          }
        }
      }
      return ResponseEntity.ok("ran");
    }

    @PostMapping("/later/{steps}")
    Callable<ResponseEntity<String>> later(
        @RequestBody String id, @PathVariable List<String> steps, HttpServletRequest request) {
      return () -> act(id, steps, request);
    }

    @ExceptionHandler
    String logToTheDatabase(UnsupportedOperationException failure) {
      payments.book("error in " + failure.getMessage(), false);
      return "{\"code\":5001}";
    }

    private static void hangIfDoomed() throws InterruptedException {
      if (Boolean.getBoolean("doomed")) {
        System.out.println("committed");
        Thread.sleep(Duration.ofMinutes(2).toMillis());
      }
    }
  }

  /** A server for each store, in a JVM that is about to be killed. */
  static final class Doomed {
    public static void main(String[] urls) {
      for (String redis : List.of("", urls[1])) {
        System.out.println("port " + start(urls[0], redis, "none").port());
      }
    }

    private Doomed() {}
  }

  private static App start(String database, String redis, String schemaAction) {
    return App.start(
        List.of(Application.class, App.ServletLogin.class, Payments.class, Handlers.class),
        "spring.datasource.url=" + database,
        "spring.jpa.hibernate.ddl-auto=" + schemaAction,
        "logging.level.org.apache=OFF",
        "repeatguard.filter.form-token-paths=/form/*",
        "repeatguard.lease=" + (Boolean.getBoolean("doomed") ? "3s" : "30s"),
        "repeatguard.provider=" + (redis.isEmpty() ? "jdbc" : "redis"),
        "repeatguard.url=" + redis);
  }

  private static App app(Store keys) {
    return APPS.computeIfAbsent(
        keys,
        store -> start(Store.POSTGRESQL.url(), store == Store.REDIS ? store.url() : "", "update"));
  }

  @AfterAll
  static void stopServers() {
    APPS.values().forEach(app -> app.context().close());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/do/commit,500",
        "/do/commit,throw",
        "/do/commit,answered",
        "/do/commit,rollback",
        "/later/commit,throw"
      })
  void aFailureAfterTheCommitLeavesOneRowAndADoubt(String path) {
    for (Store keys : STORES) {
      String id = WebCases.fresh();
      app(keys).postKeyed(path, id);
      assertInDoubt(keys, path, id);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/do/rollback",
        "/do/read,500",
        "/do/answered",
        "/do/commit,402",
        "/do/commit,release"
      })
  void aFailureThatLeftNothingAndADeliberateRefusalRunAgain(String path) {
    for (Store keys : STORES) {
      String id = WebCases.fresh();
      int status = app(keys).postKeyed(path, id).statusCode();
      HttpResponse<String> retry = app(keys).postKeyed(path, id);
      assertThat(retry.statusCode()).as("%s: %s", keys, retry.body()).isEqualTo(status);
      assertThat(retry.headers().allValues("Idempotent-Replayed")).isEmpty();
    }
  }

  @Test
  void aFormTokenIsInDoubtAfterItsCommitToo() {
    for (Store keys : STORES) {
      String id = WebCases.fresh();
      String path = "/form/commit,500";
      String token =
          app(keys).postKeyed(path, id).headers().firstValue("X-Form-Token").orElseThrow();
      assertThat(app(keys).postKeyed(path, id, "X-Form-Token", token).statusCode()).isEqualTo(500);
      assertThat(app(keys).postKeyed(path, id, "X-Form-Token", token).body())
          .contains("in-doubt", "\"reference\":\"form:");
      assertThat(rows(keys, id)).isEqualTo(1);
    }
  }

  @Test
  void aSuccessAfterTheCommitIsReplayed() {
    for (Store keys : STORES) {
      String id = WebCases.fresh();
      app(keys).postKeyed("/do/commit,201", id);
      assertThat(app(keys).postKeyed("/do/commit,201", id).statusCode()).isEqualTo(201);
      assertThat(rows(keys, id)).isEqualTo(1);
    }
  }

  @Test
  void aServerThatIsKilledBetweenCommitAndResponseLeavesOneRowAndADoubt() {
    STORES.forEach(FilterTransactionTest::app);
    String path = "/do/commit,hang";
    String id = WebCases.fresh();
    try (ChildJvm server =
        ChildJvm.of(Doomed.class, Store.POSTGRESQL.url(), Store.REDIS.url())
            .options("-Ddoomed=true")
            .start()) {
      List<Integer> ports =
          STORES.stream().map(keys -> Integer.valueOf(after("port ", server))).toList();
      for (int i = 0; i < STORES.size(); i++) {
        String own = id + STORES.get(i);
        var unused =
            new App(null, ports.get(i))
                .startPost(path, own, "X-Login", "admin", "Idempotency-Key", own);
        after("committed", server);
      }
      server.kill();
    }
    STORES.forEach(keys -> assertInDoubt(keys, path, id + keys));
  }

  private static String after(String start, ChildJvm server) {
    String line = "";
    while (!line.startsWith(start)) {
      line = server.nextLine(Duration.ofMinutes(2));
    }
    return line.substring(start.length());
  }

  private static void assertInDoubt(Store keys, String path, String id) {
    HttpResponse<String> retry =
        await()
            .pollDelay(Duration.ZERO)
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> app(keys).postKeyed(path, id),
                reply -> !reply.body().contains("in-progress"));
    assertThat(retry.body())
        .as("%s", keys)
        .contains("urn:repeatguard:in-doubt", "\"reference\":\"http-key:");
    assertThat(retry.statusCode()).isEqualTo(409);
    assertThat(retry.headers().allValues("Retry-After")).isEmpty();
    assertThat(rows(keys, id)).isEqualTo(1);
  }

  private static long rows(Store keys, String id) {
    return app(keys).context().getBean(Payments.class).count(id);
  }
}
