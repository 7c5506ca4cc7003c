package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** One application on a real Tomcat, with Spring Security and a database, for all web tests. */
@EnableAutoConfiguration
@EnableAsync
@Import({
  AnnotatedHandlerTest.Handlers.class,
  AnnotatedHandlerTest.Mail.class,
  AnnotatedHandlerTest.Picky.class,
  FilterTest.Handlers.class,
  WebReplayTest.Handlers.class,
  WebReplayTest.Envelope.class,
  WebShop.CatchAll.class
})
class WebShop {
  static final String JSON = "application/json";
  static final String FORM = "application/x-www-form-urlencoded";

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static final Supplier<ConfigurableApplicationContext> CONTEXT =
      SingletonSupplier.of(
          () ->
              SpringApplication.run(
                  WebShop.class,
                  "--server.address=127.0.0.1",
                  "--server.port=0",
                  "--spring.main.banner-mode=off",
                  "--logging.level.root=ERROR",
                  "--spring.application.name=Web Shop",
                  "--spring.jackson.property-naming-strategy=SNAKE_CASE",
                  "--management.endpoints.web.exposure.include=health,metrics",
                  "--management.endpoint.health.show-components=always",
                  "--repeatguard.provider=jdbc",
                  "--repeatguard.contentWindow=10m",
                  "--repeatguard.filter.enabled=yes",
                  "--repeatguard.filter.exclude-paths=/annotated/*",
                  "--repeatguard.filter.form-token-paths=/filtered/form"));

  /** A bearer token is the user's name, a dot, and whatever makes it fresh. */
  @Bean
  SecurityFilterChain security(HttpSecurity http) throws Exception {
    Filter bearer =
        (request, response, chain) -> {
          String token = ((HttpServletRequest) request).getHeader("Authorization");
          if (token != null) {
            String user = token.substring("Bearer ".length(), token.indexOf('.'));
            SecurityContextHolder.getContext()
                .setAuthentication(new TestingAuthenticationToken(user, token, "USER"));
          }
          chain.doFilter(request, response);
        };
    return http.csrf(csrf -> csrf.disable())
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .addFilterBefore(bearer, AnonymousAuthenticationFilter.class)
        .build();
  }

  @Bean
  RequestCaller gatewayUser() {
    return request -> request.getHeader("X-Gateway-User");
  }

  /** An application's own check, with no order of its own. */
  @Bean
  Filter blocklist() {
    return (request, response, chain) -> {
      if (((HttpServletRequest) request).getHeader("X-Blocked") == null) {
        chain.doFilter(request, response);
      } else {
        ((HttpServletResponse) response).setStatus(403);
      }
    };
  }

  @Bean
  RepeatGuardFilterCustomizer slowMachine() {
    Duration window = Duration.ofMinutes(10);
    return filter -> filter.digestWindow(window).browserWindow(window).waitUpTo(window);
  }

  @RestControllerAdvice
  static class CatchAll {
    @ExceptionHandler(Exception.class)
    ResponseEntity<String> any(Exception failure) {
      return ResponseEntity.internalServerError().body(failure.toString());
    }
  }

  static HttpRequest.Builder get(String path) {
    String port = CONTEXT.get().getEnvironment().getProperty("local.server.port");
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(Duration.ofMinutes(1));
  }

  /** Each request of a user has a fresh token. A null user is anonymous. */
  static HttpRequest.Builder post(String user, String path, String type, String body) {
    HttpRequest.Builder request =
        get(path).header("Content-Type", type).POST(BodyPublishers.ofString(body));
    return user == null
        ? request
        : request.header("Authorization", "Bearer " + user + "." + UUID.randomUUID());
  }

  /** Each upload has a fresh boundary, as a browser's has. */
  static HttpRequest.Builder upload(String user, String path, String title, String content) {
    String boundary = UUID.randomUUID().toString();
    String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
    return post(
        user,
        path,
        "multipart/form-data; boundary=" + boundary,
        part
            + "\"title\"\r\n\r\n"
            + title
            + "\r\n"
            + part
            + "\"file\"; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\n"
            + content
            + "\r\n--"
            + boundary
            + "--\r\n");
  }

  static HttpResponse<String> send(HttpRequest.Builder request) {
    return sendAsync(request).join();
  }

  static CompletableFuture<HttpResponse<String>> sendAsync(HttpRequest.Builder request) {
    return CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
  }

  static int status(HttpRequest.Builder request) {
    return send(request).statusCode();
  }

  static String ok(HttpRequest.Builder request) {
    HttpResponse<String> response = send(request);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  static String fresh() {
    return UUID.randomUUID().toString();
  }
}
