package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The sample that opens the manual's page. */
class ManualTest {
  record Cart(List<String> items) {}

  @Service
  static class Checkout {
    @Transactional
    @RepeatGuarded(replay = true)
    public UUID placeOrder(Cart cart) {
      return orders.insert(cart);
    }

    private final Orders orders = cart -> UUID.randomUUID();
  }

  interface Orders {
    UUID insert(Cart cart);
  }

  @Test
  void aRepeatGetsTheFirstOrder() {
    Contexts.IN_MEMORY
        .withBean(Checkout.class)
        .run(
            context -> {
              Checkout checkout = context.getBean(Checkout.class);
              UUID order = checkout.placeOrder(new Cart(List.of("tea")));
              assertThat(checkout.placeOrder(new Cart(List.of("tea")))).isEqualTo(order);
            });
  }
}
