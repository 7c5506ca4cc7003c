package io.github.repeatguard.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.TenantSource;
import io.github.repeatguard.servlet.Refusal;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Spring MVC, with a database for each tenant, whom an interceptor takes from a credential. */
class MvcTest extends WebCases {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  @EnableAutoConfiguration
  @EnableAsync
  static class Application implements WebMvcConfigurer {
    @Bean
    TenantSource tenants() {
      return TENANT::get;
    }

    @Bean
    DataSource databases() {
      AbstractRoutingDataSource router =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return TENANT.get();
            }
          };
      router.setTargetDataSources(Map.of("a", database("a"), "b", database("b")));
      router.setDefaultTargetDataSource(database("none"));
      return router;
    }

    @Bean
    ServletRegistrationBean<HttpServlet> otherServlet() {
      HttpServlet servlet =
          new HttpServlet() {
            private static final long serialVersionUID = 1L;

            @Override
            protected void doPost(HttpServletRequest in, HttpServletResponse out)
                throws IOException {
              out.getWriter().print(fresh());
            }
          };
      return new ServletRegistrationBean<>(servlet, "/other/*");
    }

    @Bean
    Refusal.Handler refusals() {
      return (refusal, request, response) -> response.getWriter().print("own " + refusal.type());
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(
          new HandlerInterceptor() {
            @Override
            public boolean preHandle(
                HttpServletRequest in, HttpServletResponse out, Object handler) {
              TENANT.set(in.getHeader("X-Jwt"));
              return true;
            }

            @Override
            public void afterCompletion(
                HttpServletRequest in, HttpServletResponse out, Object handler, Exception e) {
              TENANT.remove();
            }
          });
    }

    private static DataSource database(String name) {
      return new DriverManagerDataSource("jdbc:h2:mem:tenant_" + name);
    }
  }

  @RestController
  static class Invoices {
    @Autowired JdbcTemplate database;

    @PostMapping({"/invoice", "/annotated/invoice"})
    @RepeatGuarded(replay = true, window = "10m")
    public String invoice(@RequestBody String id) {
      return plain(id);
    }

    @PostMapping("/annotated/keyed")
    @RepeatGuarded
    public String keyed(@RequestBody String id) {
      return plain(id);
    }

    @PostMapping("/annotated/async")
    @Async
    @RepeatGuarded(replay = true, window = "10m")
    public CompletableFuture<String> async(@RequestBody String id) {
      return CompletableFuture.completedFuture(fresh());
    }

    @PostMapping("/annotated/shared")
    @RepeatGuarded(replay = true, window = "10m", perCaller = false)
    public String shared(@RequestBody String id) {
      return fresh();
    }

    @PostMapping("/slow")
    public DeferredResult<String> slow() {
      return new DeferredResult<>(50L);
    }

    @PostMapping("/plain")
    public String plain(@RequestBody String id) {
      return database.queryForObject("select database()", String.class) + " " + fresh();
    }
  }

  @Override
  App start() {
    return App.start(
        List.of(
            Application.class,
            App.ServletLogin.class,
            Teller.class,
            Teller.CatchAll.class,
            Invoices.class),
        "repeatguard.provider=in-memory",
        "repeatguard.lease=6s",
        "repeatguard.identity-headers=X-Shop",
        "repeatguard.filter.exclude-paths=/annotated/*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/plain",
        "/invoice",
        "/annotated/invoice",
        "/annotated/keyed",
        "/annotated/async"
      })
  void twoTenantsWithOneUserNameBodyAndKeyBothRunAndGetTheirOwnInvoices(String path) {
    for (String header : List.of("X-Jwt", "X-Tenant-Id", "X-Shop")) {
      String id = fresh();
      HttpResponse<String> a = app.postKeyed(path, id, header, "a");
      HttpResponse<String> b = app.postKeyed(path, id, header, "b");
      assertThat(b.statusCode()).as(header).isEqualTo(200);
      assertThat(b.body()).as(header).isNotEqualTo(a.body()).doesNotContain("TENANT_A", "5001");
      assertThat(app.postKeyed(path, id, header, "a").body()).as(header).isEqualTo(a.body());
      assertThat(app.postKeyed(path, id, header, "b").body()).as(header).isEqualTo(b.body());
    }
  }

  @Test
  void aTimeOutThatIsAnsweredWith200IsNotReplayedAndItsWorkMayGoOn() {
    String id = fresh();
    assertThat(app.postKeyed("/slow", id).body()).contains("5001");
    assertThat(app.postKeyed("/slow", id).body()).contains("in-progress");
  }

  @Test
  void anotherServletIsGuardedThoughItsPathLooksLikeAHandlers() {
    String id = fresh();
    assertThat(app.postKeyed("/other/pay", id).body())
        .isEqualTo(app.postKeyed("/other/pay", id).body());
  }

  @Test
  void aHeaderGetsNobodyRoundAKeyThatCallersShareNorAnotherTenantsResult() {
    String id = fresh();
    app.postKeyed("/annotated/shared", id, "X-Tenant-Id", "a");
    for (String header : List.of("X-Tenant-Id", "X-User-Id")) {
      assertThat(app.postKeyed("/annotated/shared", id, header, "b").body())
          .contains("already-done");
    }
  }

  @Test
  void theAnnotationAlsoTellsTwoOffsetsOfAnUploadApart() {
    String id = fresh();
    String first =
        app.post("/annotated/invoice", id, "X-Login", "ann", "Upload-Offset", "0").body();
    assertThat(app.post("/annotated/invoice", id, "X-Login", "ann", "Upload-Offset", "9").body())
        .isNotEqualTo(first);
    assertThat(app.post("/annotated/invoice", id, "X-Login", "ann", "Upload-Offset", "0").body())
        .isEqualTo(first);
  }
}
