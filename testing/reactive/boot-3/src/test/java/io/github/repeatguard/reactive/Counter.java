package io.github.repeatguard.reactive;

import io.github.repeatguard.RepeatGuarded;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Handlers that do the work which a test has left for their order. */
@RestController
class Counter {
  record Receipt(String order, String text) {}

  static final Map<String, Shop.Work> WORK = new ConcurrentHashMap<>();

  private final Shop shop;

  Counter(Shop shop) {
    this.shop = shop;
  }

  private static Mono<String> work(String order) {
    return WORK.get(order).get();
  }

  @PostMapping("/receipts")
  @RepeatGuarded
  public Mono<Receipt> pay(@RequestBody String order, @RequestParam(defaultValue = "1") int cents) {
    return work(order).map(text -> new Receipt(order, text));
  }

  @PostMapping("/entity")
  @RepeatGuarded
  public Mono<ResponseEntity<String>> entity(@RequestBody String order, @RequestParam int status) {
    return work(order).map(text -> ResponseEntity.status(status).body(text));
  }

  @PostMapping("/exchange")
  @RepeatGuarded
  public Mono<Void> exchange(@RequestBody String order, ServerWebExchange exchange) {
    return work(order)
        .doOnNext(text -> exchange.getResponse().setStatusCode(HttpStatus.GONE))
        .then();
  }

  @PostMapping("/service")
  @RepeatGuarded
  public Mono<String> service(@RequestBody String order, @RequestParam int nonce) {
    return shop.pay(order, () -> work(order));
  }

  @PostMapping("/filtered")
  public Mono<String> filtered(@RequestBody String order) {
    return work(order);
  }
}
