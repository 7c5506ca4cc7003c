package io.github.repeatguard.examples;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** The short samples of the reference pages. */
final class Tour {
  record Order(String id, String customer, List<String> items, @KeyIgnore Instant sentAt) {}

  interface Checkout {
    @RepeatGuarded(window = "10s", replay = true, waitUpTo = "5s")
    String pay(String customer, List<String> cart, @KeyIgnore String traceId);
  }

  private Tour() {}

  static RepeatGuard build(String url) {
    return RepeatGuard.builder()
        .url(url)
        .namespace("shop")
        .policy(p -> p.withLease(Duration.ofSeconds(10)))
        .build();
  }

  static List<Key> keys(Order order) {
    Key byContent = Key.of("checkout", order.customer(), order.items());
    Key byId = Key.id("checkout", order.id()).scopedBy(order.customer()).withFingerprint(order);
    KeyStrategy<Order> strategy = KeyStrategy.id("checkout", Order::id).scopedBy(Order::customer);
    return List.of(byContent, byId, strategy.keyOf(order));
  }

  static List<Outcome<Void>> batch(
      RepeatGuard guard, List<Order> orders, Consumer<List<Order>> warehouse) {
    KeyStrategy<Order> keys = KeyStrategy.id("ship", Order::id);
    return guard.tryRunAll(keys, orders, fresh -> warehouse.accept(fresh));
  }

  static Checkout proxy(RepeatGuard guard, Checkout target) {
    Checkout checkout = guard.proxy(Checkout.class, target);
    return checkout;
  }

  static void claim(RepeatGuard guard, Key key, Runnable export, Runnable stopExport) {
    if (guard.tryAcquire(key) instanceof Claim<Void> claim) {
      try (claim) { // frees the key unless complete() was reached
        claim.onLost(stopExport);
        export.run();
        claim.complete();
      }
    }
  }
}
