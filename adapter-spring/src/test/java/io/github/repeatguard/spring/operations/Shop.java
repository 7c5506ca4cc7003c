package io.github.repeatguard.spring.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.RepeatGuardCustomizer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.password.NoOpPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** An application on a real server, whose only client is {@code curl}. */
record Shop(ConfigurableApplicationContext context) implements AutoCloseable {
  static Shop onMvc(List<Class<?>> more, String... properties) {
    List<Class<?>> sources = new ArrayList<>(more);
    sources.add(Mvc.class);
    return start(sources, "servlet", properties);
  }

  static Shop onWebFlux(String... properties) throws ClassNotFoundException {
    String module = SpringBootVersion.getVersion().startsWith("3") ? "web.embedded" : "reactor";
    Class<?> netty =
        Class.forName(
            "org.springframework.boot." + module + ".netty.NettyReactiveWebServerFactory");
    return start(List.of(netty, WebFlux.class), "reactive", properties);
  }

  private static Shop start(List<Class<?>> sources, String type, String... properties) {
    SpringApplication application = new SpringApplication(sources.toArray(Class<?>[]::new));
    application.addPrimarySources(List.of(Common.class, Orders.class, Recorder.class));
    Stream<String> all =
        Stream.of(
            "spring.main.web-application-type=" + type,
            "spring.application.name=shop",
            "spring.main.banner-mode=off",
            "spring.autoconfigure.exclude="
                + "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,"
                + "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
            "logging.level.root=OFF",
            "server.port=0",
            "server.address=127.0.0.1",
            "repeatguard.filter.enabled=true",
            "repeatguard.filter.exclude-paths=/orders/*/ship");
    return new Shop(
        application.run(
            Stream.concat(all, Stream.of(properties)).map("--"::concat).toArray(String[]::new)));
  }

  /** Runs shell commands with {@code $APP} set, and returns what they print. */
  String shell(String commands) throws IOException, InterruptedException {
    ProcessBuilder bash = new ProcessBuilder("bash", "-ec", commands).redirectErrorStream(true);
    // Neither a proxy nor a .curlrc of the developer's may come between.
    bash.environment().keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH"));
    bash.environment().put("HOME", "/nonexistent");
    bash.environment()
        .put(
            "APP", "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"));
    Process process = bash.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(process.waitFor()).as("%s printed %s", commands, printed).isZero();
    return printed;
  }

  /** Returns the body, a space and the status. */
  String curl(String user, String options, String path) throws IOException, InterruptedException {
    return shell(
        "curl -sS -m 60 -w ' %%{http_code}' -u %s:secret %s \"$APP%s\""
            .formatted(user, options, path));
  }

  String pay(String order, String... headers) throws IOException, InterruptedException {
    StringBuilder options = new StringBuilder("-X POST -H 'Idempotency-Key: pay-" + order + "'");
    Stream.of(headers).forEach(header -> options.append(" -H '").append(header).append("'"));
    return curl("ann", options.toString(), "/orders/" + order + "/pay");
  }

  /** Leaves the key of a payment in doubt. */
  void breakOff(String order) throws IOException, InterruptedException {
    context.getBean(Orders.class).breakOnce(order);
    assertThat(pay(order)).endsWith(" 500");
  }

  @Override
  public void close() {
    context.close();
  }

  @RestController
  static class Orders {
    private final Set<String> broken = ConcurrentHashMap.newKeySet();
    @Autowired ObservationRegistry observations;

    void breakOnce(String order) {
      broken.add(order);
    }

    @PostMapping("/orders/{id}/pay")
    ResponseEntity<String> pay(@PathVariable String id) {
      Observation.createNotStarted("bank", observations).observe(() -> {});
      if (broken.remove(id)) {
        throw new IllegalStateException("The bank hung up");
      }
      return ResponseEntity.status(id.equals("declined") ? 402 : 200).body("paid " + id);
    }
  }

  @EnableAutoConfiguration
  static class Common {
    @Bean
    RepeatGuardCustomizer atMostOnce() {
      return guard -> guard.policy(policy -> policy.withAtMostOnce(true));
    }

    @Bean
    @SuppressWarnings("deprecation") // the default encoder is slow on purpose
    PasswordEncoder passwords() {
      return NoOpPasswordEncoder.getInstance();
    }
  }

  static class Mvc {
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      String endpoint = "/actuator/repeatguard/**";
      http.authorizeHttpRequests(
          requests -> requests.requestMatchers(endpoint).hasAnyRole("SUPPORT", "OPERATOR"));
      http.csrf(csrf -> csrf.ignoringRequestMatchers(endpoint));
      return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
          .csrf(csrf -> csrf.ignoringRequestMatchers("/orders/**"))
          .httpBasic(Customizer.withDefaults())
          .build();
    }

    @Bean
    UserDetailsService accounts() {
      return new InMemoryUserDetailsManager(users());
    }

    @Bean
    Shipping shipping() {
      return new Shipping();
    }
  }

  @RestController
  static class Shipping {
    @PostMapping("/orders/{id}/ship")
    @RepeatGuarded
    String ship(@PathVariable String id) {
      return "shipped " + id;
    }
  }

  @RestController
  static class WebFlux {
    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).httpBasic(Customizer.withDefaults()).build();
    }

    @Bean
    MapReactiveUserDetailsService accounts() {
      return new MapReactiveUserDetailsService(users());
    }

    @PostMapping("/parent")
    Mono<String> parent() {
      return Mono.deferContextual(
          context ->
              Mono.just(context.<Observation>get("micrometer.observation").getContext().getName()));
    }
  }

  private static List<UserDetails> users() {
    return List.of(user("ann", "CUSTOMER"), user("sam", "SUPPORT"), user("olga", "OPERATOR"));
  }

  private static UserDetails user(String name, String role) {
    return User.withUsername(name).password("secret").roles(role).build();
  }
}
