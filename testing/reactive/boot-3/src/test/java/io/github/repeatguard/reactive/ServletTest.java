package io.github.repeatguard.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.TenantSource;
import io.github.repeatguard.spring.RequestCaller;
import io.github.repeatguard.testsupport.Loopback;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import reactor.core.publisher.Mono;

/**
 * Under Spring MVC the caller and the tenant are on the request's thread, which the work leaves.
 */
class ServletTest {
  static class Bank {
    @RepeatGuarded(id = "#order", replay = true)
    public String pay(String order, @KeyIgnore AtomicInteger runs) {
      return "blocking " + runs.incrementAndGet();
    }
  }

  @EnableAutoConfiguration
  @Import({Bank.class, Shop.class, Counter.class, Till.class})
  static class App {
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable()).build();
    }

    /** Boot's own would close the event loops of the other tests' server with this application. */
    @Bean
    ReactorResourceFactory loops() {
      ReactorResourceFactory own = new ReactorResourceFactory();
      own.setUseGlobalResources(false);
      return own;
    }

    @Bean
    RequestCaller callers() {
      return request -> request.getHeader("X-Who");
    }

    @Bean
    TenantSource tenants() {
      return () ->
          RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes bound
              ? bound.getRequest().getHeader("X-Branch")
              : null;
    }
  }

  @Test
  void aGuardedMethodFurtherInStillHasThem() {
    AtomicInteger runs = new AtomicInteger();
    try (ConfigurableApplicationContext app =
        new SpringApplicationBuilder(App.class)
            .web(WebApplicationType.SERVLET)
            .run(
                "--spring.main.banner-mode=off",
                "--server.address=127.0.0.1",
                "--server.port=0",
                // Boot wants one, though nothing here connects.
                "--spring.r2dbc.url=r2dbc:postgresql://unused@127.0.0.1:"
                    + Loopback.freePort()
                    + "/unused",
                "--repeatguard.provider=in-memory")) {
      Bank bank = app.getBean(Bank.class);
      Counter.WORK.put("tea", () -> Mono.just(bank.pay("tea", runs)));
      Client client = Client.of(app);
      String[][] senders = {{"ann", "north"}, {"bob", "north"}, {"ann", "south"}};
      for (int nonce = 0; nonce < 2; nonce++) {
        for (int i = 0; i < senders.length; i++) {
          String[] headers = {"X-Who", senders[i][0], "X-Branch", senders[i][1]};
          assertThat(client.post("/service?nonce=" + nonce, "tea", headers).body())
              .isEqualTo("blocking " + (i + 1));
        }
      }
      RepeatGuard guard = app.getBean(RepeatGuard.class);
      Counter.WORK.put(
          "cake",
          () -> Mono.just(guard.tryRun(Key.id("bake", 1), () -> {}).getClass().getSimpleName()));
      assertThat(Stream.of(senders))
          .map(
              from ->
                  client
                      .post("/service?nonce=0", "cake", "X-Who", from[0], "X-Branch", from[1])
                      .body())
          .as("tryRun is scoped by the tenant alone")
          .containsExactly("Ran", "AlreadyDone", "Ran");
      String[] keyed = {"X-Who", "ann", "Idempotency-Key", "k"};
      assertThat(client.post("/till", "tea", keyed).body())
          .contains("tea")
          .isEqualTo(client.post("/till", "tea", keyed).body());
      assertThat(client.post("/till", "coffee", keyed).statusCode()).isEqualTo(422);
    }
  }
}
