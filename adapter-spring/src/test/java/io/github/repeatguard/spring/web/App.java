package io.github.repeatguard.spring.web;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;

/** A Boot application on a real server, and a client for it. */
record App(ConfigurableApplicationContext context, int port) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static App start(List<Class<?>> sources, String... properties) {
    Stream<String> common =
        Stream.of(
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.main.banner-mode=off",
            "logging.level.root=ERROR",
            "repeatguard.filter.enabled=true");
    ConfigurableApplicationContext context =
        SpringApplication.run(
            sources.toArray(Class<?>[]::new),
            Stream.concat(common, Stream.of(properties)).map("--"::concat).toArray(String[]::new));
    return new App(
        context, context.getEnvironment().getProperty("local.server.port", Integer.class));
  }

  /** Posts a body, with headers as names and values in turn. */
  HttpResponse<String> post(String path, String body, String... headers) {
    return startPost(path, body, headers).join();
  }

  CompletableFuture<HttpResponse<String>> startPost(String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .timeout(Duration.ofMinutes(1))
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
  }

  /** Posts as the user {@code admin}, with the body as the {@code Idempotency-Key} too. */
  HttpResponse<String> postKeyed(String path, String id, String... headers) {
    Stream<String> own = Stream.of("X-Login", "admin", "Idempotency-Key", id);
    return post(path, id, Stream.concat(own, Stream.of(headers)).toArray(String[]::new));
  }

  /** Spring Security for servlets, which signs in the user of {@code X-Login}. */
  static class ServletLogin {
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      Filter login =
          (request, response, chain) -> {
            String user = ((HttpServletRequest) request).getHeader("X-Login");
            if (user != null) {
              SecurityContextHolder.getContext()
                  .setAuthentication(new TestingAuthenticationToken(user, "", "USER"));
            }
            chain.doFilter(request, response);
          };
      return http.csrf(csrf -> csrf.disable())
          .sessionManagement(all -> all.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
          .addFilterBefore(login, AnonymousAuthenticationFilter.class)
          .build();
    }
  }
}
