package io.github.repeatguard.reactive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.retry.RetryRegistry;
import io.github.resilience4j.spring6.fallback.FallbackDecorators;
import io.github.resilience4j.spring6.fallback.FallbackExecutor;
import io.github.resilience4j.spring6.retry.configure.ReactorRetryAspectExt;
import io.github.resilience4j.spring6.retry.configure.RetryAspect;
import io.github.resilience4j.spring6.retry.configure.RetryConfigurationProperties;
import io.github.resilience4j.spring6.spelresolver.SpelResolver;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableReactiveMethodSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.ClassUtils;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * One application on Reactor Netty, with PostgreSQL as its store and, over R2DBC, as its database.
 * Every test also fails if the library blocks on an event loop.
 */
@Timeout(120)
abstract class OnNetty {
  private static final List<Throwable> BLOCKED = new CopyOnWriteArrayList<>();
  private static final Server POSTGRESQL = Store.POSTGRESQL.shared();

  static final FaultProxy TO_DATABASE = FaultProxy.to(POSTGRESQL.address());
  static final FaultProxy TO_STORE = FaultProxy.to(POSTGRESQL.address());
  static final AtomicInteger RETRIES = new AtomicInteger();
  static ApplicationContext app;
  static Shop shop;

  final String order = UUID.randomUUID().toString();
  final AtomicInteger runs = new AtomicInteger();
  final CompletableFuture<Void> gate = new CompletableFuture<>();

  @EnableAutoConfiguration
  @EnableReactiveMethodSecurity
  @Import({Shop.class, Counter.class, Till.class, Impatient.class})
  static class App {
    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).httpBasic(basic -> {}).build();
    }

    @Bean
    MapReactiveUserDetailsService users() {
      return new MapReactiveUserDetailsService(
          User.withUsername("ann").password("{noop}pw").build(),
          User.withUsername("bob").password("{noop}pw").build()) {
        /** A hash would slow each request down. */
        @Override
        public Mono<UserDetails> updatePassword(UserDetails user, String hash) {
          return Mono.just(user);
        }
      };
    }

    @Bean
    RetryAspect resilience4j() {
      RetryRegistry retries =
          RetryRegistry.of(RetryConfig.custom().waitDuration(Duration.ofMillis(1)).build());
      retries.retry("bank").getEventPublisher().onRetry(event -> RETRIES.incrementAndGet());
      SpelResolver plain = (method, arguments, text) -> text;
      return new RetryAspect(
          new RetryConfigurationProperties(),
          retries,
          List.of(new ReactorRetryAspectExt()),
          new FallbackExecutor(plain, new FallbackDecorators(List.of())),
          plain,
          null);
    }
  }

  @Aspect
  @Order(0)
  static class Impatient {
    static volatile Mono<?> timeOut = Mono.never();

    @Around("execution(* io.github.repeatguard.reactive.Shop.bookWithAspect(..))")
    Object again(ProceedingJoinPoint call) throws Throwable {
      return ((Mono<?>) call.proceed()).timeout(Mono.defer(() -> timeOut)).retry(1);
    }
  }

  @BeforeAll
  static void start() {
    if (app != null) {
      return;
    }
    // BlockHound would take the idle wait of a thread from an earlier test for blocking.
    Schedulers.shutdownNow();
    BlockHound.builder()
        .loadIntegrations()
        // Handing a task to an executor takes its queue's lock for an instant.
        .allowBlockingCallsInside(ThreadPoolExecutor.class.getName(), "execute")
        // The R2DBC driver reads random bytes when it signs in.
        .allowBlockingCallsInside("com.ongres.scram.client.ScramClient", "scramSession")
        .allowBlockingCallsInside("com.ongres.scram.client.ScramClient$Builder", "build")
        // AspectJ reads a class's file on the first call of one of its methods.
        .allowBlockingCallsInside(
            "org.springframework.aop.aspectj.AspectJExpressionPointcut", "getShadowMatch")
        .blockingMethodCallback(method -> noteBlocking(new AssertionError(method.toString())))
        .install();
    String login = POSTGRESQL.url().replaceAll(".*user=(.*)&password=(.*)", "$1 $2");
    String module =
        ClassUtils.isPresent("tools.jackson.core.JsonParser", null) ? "reactor" : "web.embedded";
    app =
        new SpringApplicationBuilder(App.class)
            .sources(
                ClassUtils.resolveClassName(
                    "org.springframework.boot." + module + ".netty.NettyReactiveWebServerFactory",
                    null))
            .web(WebApplicationType.REACTIVE)
            .run(
                "--spring.main.banner-mode=off",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.shutdown=immediate",
                "--spring.r2dbc.url=r2dbc:postgresql://127.0.0.1:"
                    + TO_DATABASE.address().getPort()
                    + "/postgres",
                "--spring.r2dbc.username=" + login.split(" ", 2)[0],
                "--spring.r2dbc.password=" + URLDecoder.decode(login.split(" ", 2)[1], UTF_8),
                "--spring.r2dbc.pool.initial-size=1",
                "--repeatguard.url=" + POSTGRESQL.url(TO_STORE.address()),
                "--repeatguard.filter.enabled=true",
                "--repeatguard.filter.include-paths=/filtered");
    app.getBean(DatabaseClient.class)
        .sql("CREATE TABLE sales (id text, copy text UNIQUE DEFERRABLE INITIALLY DEFERRED)")
        .then()
        .block();
    shop = app.getBean(Shop.class);
  }

  /** Kotlin's own classes read their resources once, as they are loaded. */
  private static void noteBlocking(Throwable call) {
    if (Stream.of(call.getStackTrace())
        .noneMatch(
            frame ->
                frame.getMethodName().equals("<clinit>")
                    && frame.getClassName().startsWith("kotlin"))) {
      BLOCKED.add(call);
    }
  }

  @AfterEach
  void nothingHasBlocked() {
    List<Throwable> blocked = List.copyOf(BLOCKED);
    BLOCKED.clear();
    if (!blocked.isEmpty()) {
      throw new AssertionError("Something blocked on an event loop", blocked.get(0));
    }
  }

  /** Work that succeeds, and says which run it was. */
  Mono<String> succeed() {
    return Mono.fromSupplier(() -> "run " + runs.incrementAndGet());
  }

  Mono<String> fail() {
    return succeed().then(Mono.error(new IllegalStateException("The bank is busy")));
  }

  /** Work that starts, and ends once the gate is opened. */
  Mono<String> slowly() {
    return succeed().delayUntil(run -> Mono.fromFuture(gate));
  }

  Mono<Void> insert() {
    return sql("INSERT INTO sales (id) VALUES ('" + order + "')");
  }

  static Mono<Void> sql(String statement) {
    return app.getBean(DatabaseClient.class).sql(statement).then();
  }

  long rows() {
    return app.getBean(DatabaseClient.class)
        .sql("SELECT count(*) FROM sales WHERE id = '" + order + "'")
        .map(row -> row.get(0, Long.class))
        .one()
        .block();
  }

  /** Subscribes on a thread that must not block. */
  static <T> T result(Mono<T> call) {
    return call.subscribeOn(Schedulers.parallel()).block();
  }

  static Outcome<?> refusal(Mono<?> call) {
    RepeatException thrown = catchThrowableOfType(RepeatException.class, () -> result(call));
    assertThat(thrown).as("the refusal").isNotNull();
    return thrown.outcome();
  }

  static Context as(String user, String... roles) {
    return ReactiveSecurityContextHolder.withAuthentication(
        new TestingAuthenticationToken(user, "", roles));
  }
}
