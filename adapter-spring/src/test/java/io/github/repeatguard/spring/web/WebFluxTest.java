package io.github.repeatguard.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.ReactiveRequestCaller;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import io.github.repeatguard.spring.RepeatGuardFilterCustomizer;
import io.github.repeatguard.spring.RequestCaller;
import io.github.repeatguard.webflux.RepeatGuardWebFilter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.context.ServerSecurityContextRepository;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** WebFlux on Reactor Netty, behind Spring Security. */
class WebFluxTest extends WebCases {
  private static final ReactiveWebApplicationContextRunner ENABLED =
      new ReactiveWebApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(RepeatGuardAutoConfiguration.class))
          .withPropertyValues("repeatguard.provider=in-memory", "repeatguard.filter.enabled=true");

  @EnableAutoConfiguration
  static class Application {
    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable())
          .anonymous(Customizer.withDefaults())
          .securityContextRepository(
              new ServerSecurityContextRepository() {
                @Override
                public Mono<Void> save(ServerWebExchange exchange, SecurityContext context) {
                  return Mono.empty();
                }

                @Override
                public Mono<SecurityContext> load(ServerWebExchange exchange) {
                  return Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-Login"))
                      .map(
                          user ->
                              new SecurityContextImpl(
                                  new TestingAuthenticationToken(user, "", "USER")));
                }
              })
          .build();
    }

    @Bean
    ReactiveRequestCaller gatewayUser() {
      return exchange -> Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-Gateway"));
    }

    @Bean
    RepeatGuardWebFilter.RefusalHandler refusals() {
      return (problem, exchange) -> say(exchange, "own " + problem.type());
    }
  }

  @RestController
  static class Reactive {
    @Autowired ReactiveCallers callers;
    @Autowired TransactionTemplate transaction;
    @Autowired JdbcTemplate database;

    @PostMapping("/who")
    Mono<String> who() throws NoSuchMethodException {
      Method self = Reactive.class.getDeclaredMethod("who");
      return callers
          .ofSubscriber()
          .map(
              origin ->
                  origin.caller().id()
                      + " "
                      + origin.idempotencyKey()
                      + " "
                      + origin.isHandledBy(self));
    }

    @PostMapping("/commit")
    String commitAndFail(@RequestBody String id) {
      transaction.executeWithoutResult(open -> database.update("insert into paid values (?)", id));
      throw new IllegalStateException("The mail server is down");
    }

    @PostMapping("/annotated")
    @RepeatGuarded(perCaller = false, window = "0s")
    public String oneAtATime(@RequestBody String id) {
      return fresh();
    }

    @PostMapping("/direct")
    Mono<Void> direct(ServerWebExchange exchange) {
      return Mono.error(new UnsupportedOperationException());
    }

    @ExceptionHandler(UnsupportedOperationException.class)
    Mono<Void> answerDirectly(ServerWebExchange exchange) {
      return say(exchange, fresh());
    }
  }

  @Override
  App start() throws ClassNotFoundException {
    // Boot would take Tomcat, which the other tests need.
    String netty = SpringBootVersion.getVersion().startsWith("3") ? "web.embedded" : "reactor";
    return App.start(
        List.of(
            Class.forName(
                "org.springframework.boot." + netty + ".netty.NettyReactiveWebServerFactory"),
            Application.class,
            Teller.class,
            Teller.CatchAll.class,
            Reactive.class),
        "spring.main.web-application-type=reactive",
        "repeatguard.provider=in-memory",
        "repeatguard.identity-headers=X-Shop");
  }

  @Test
  void aSubscriberHasTheCallerThatTheFilterSees() {
    String id = fresh();
    assertThat(app.postKeyed("/who", id).body()).isEqualTo("user:admin " + id + " true");
    assertThat(app.postKeyed("/who", id, "X-Gateway", "cy").body()).startsWith("caller:cy ");
    assertThat(app.post("/who", id).body()).startsWith("guess:");
    Mono<Origin> outside = app.context().getBean(ReactiveCallers.class).ofSubscriber();
    assertThat(outside.block()).isNull();
    var ann =
        ReactiveSecurityContextHolder.withAuthentication(
            new TestingAuthenticationToken("ann", "", "USER"));
    assertThat(outside.contextWrite(ann).block().caller().id()).isEqualTo("user:ann");
  }

  @Test
  void anErrorThatItsHandlerWritesToTheResponseItselfIsNotReplayed() {
    String id = fresh();
    assertThat(app.postKeyed("/direct", id).body())
        .isNotEqualTo(app.postKeyed("/direct", id).body());
  }

  @Test
  void aFailureAfterABlockingHandlersCommitIsInDoubt() {
    app.context().getBean(JdbcTemplate.class).execute("create table paid (id varchar)");
    String id = fresh();
    assertThat(app.postKeyed("/commit", id).body()).contains("5001");
    assertThat(app.postKeyed("/commit", id).body()).contains("in-doubt");
  }

  @Test
  void digestModeLeavesAnAnnotatedHandlerToItsAnnotation() {
    String id = fresh();
    for (int i = 0; i < 2; i++) {
      assertThat(app.post("/annotated", id).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void whatOnlyTheServletFilterCanHonourStopsStartUp() {
    Map.of(
            ENABLED.withPropertyValues("repeatguard.filter.form-token-paths=/checkout"),
            "has no form tokens",
            ENABLED.withBean(RequestCaller.class, () -> request -> "ann"),
            "Declare a ReactiveRequestCaller",
            ENABLED.withBean(RepeatGuardFilterCustomizer.class, () -> filter -> {}),
            "Declare a RepeatGuardWebFilterCustomizer")
        .forEach(
            (runner, message) ->
                runner.run(
                    context -> assertThat(context).getFailure().hasStackTraceContaining(message)));
  }

  private static Mono<Void> say(ServerWebExchange exchange, String text) {
    ServerHttpResponse response = exchange.getResponse();
    return response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(UTF_8))));
  }
}
