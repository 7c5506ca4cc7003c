package io.github.repeatguard.spring.web;

import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.spring.RepeatGuardCustomizer;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

/**
 * Handlers that fail as they are told, and advice that answers, for Spring MVC and WebFlux alike.
 */
@RestController
class Teller {
  private final Map<String, AtomicInteger> runs = new ConcurrentHashMap<>();

  /** Is final, as some of Spring's own advice is, and so bears no proxy. */
  @RestControllerAdvice
  static final class CatchAll {
    @ExceptionHandler(Exception.class)
    ResponseEntity<String> any(Exception failure) {
      return ResponseEntity.ok("{\"code\":5001}");
    }

    @Bean
    RepeatGuardCustomizer keepTimeouts() {
      return guard ->
          guard.policy(p -> p.withKeepOnFailure(SocketTimeoutException.class::isInstance));
    }
  }

  @PostMapping(path = "/pay", consumes = "application/json")
  @CrossOrigin("https://shop.example")
  String pay(@RequestBody String id) {
    return "run " + run(id);
  }

  @PostMapping("/created")
  @ResponseStatus(HttpStatus.CREATED)
  void created(@RequestBody String id) {
    run(id);
  }

  @PostMapping("/throw/{what}")
  String throwing(@RequestBody String id, @PathVariable String what) throws Exception {
    if (run(id) == 1) {
      throw failure(what);
    }
    return "paid";
  }

  @PostMapping("/later/{what}")
  Mono<String> failingLater(@RequestBody String id, @PathVariable String what) {
    return Mono.delay(Duration.ofMillis(1))
        .flatMap(tick -> run(id) == 1 ? Mono.error(failure(what)) : Mono.just("paid"));
  }

  @PostMapping("/number")
  String number(@RequestBody int number) {
    return "never";
  }

  @ExceptionHandler(ArithmeticException.class)
  @SuppressWarnings("UnusedMethod") // Spring calls it
  private String local() {
    return "{\"code\":5001,\"of\":" + runs.size() + "}";
  }

  int runsOf(String id) {
    return runs.getOrDefault(id, new AtomicInteger()).get();
  }

  private int run(String id) {
    return runs.computeIfAbsent(id, unused -> new AtomicInteger()).incrementAndGet();
  }

  private static Exception failure(String what) {
    return switch (what) {
      case "timeout" -> new SocketTimeoutException("The bank is slow");
      case "local" -> new ArithmeticException("No such sum");
      case "repeat" -> new RepeatException(new Outcome.InProgress<>());
      default -> new IllegalStateException("Out of stock");
    };
  }
}
