package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.RepeatGuarded;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The manual's samples. */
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

  record Payment(String id, long cents) {}

  @Service
  static class Bookkeeping {
    @KafkaListener(topics = "payments")
    @Transactional
    @RepeatGuarded(id = "#payment.id")
    public void book(Payment payment) {
      ledger.add(payment);
    }

    @KafkaListener(topics = "payments", batch = "true")
    @Transactional
    @RepeatGuarded(id = "#item.id")
    public void bookAll(List<Payment> payments) {
      ledger.addAll(payments);
    }

    @Scheduled(cron = "0 0 3 * * *", zone = "UTC")
    @RepeatGuarded(name = "nightly-report")
    public void report() {
      mailer.accept(ledger.size());
    }

    private final List<Payment> ledger = new ArrayList<>();
    private final IntConsumer mailer;

    Bookkeeping(IntConsumer mailer) {
      this.mailer = mailer;
    }
  }

  @Test
  void eachPaymentIsBookedOnceAndAReportCanBeRunByHand() {
    List<Integer> reported = new ArrayList<>();
    Contexts.IN_MEMORY
        .withBean(Bookkeeping.class, () -> new Bookkeeping(reported::add))
        .run(
            context -> {
              Bookkeeping books = context.getBean(Bookkeeping.class);
              books.book(new Payment("a", 5));
              books.book(new Payment("a", 5));
              books.report();
              books.bookAll(List.of(new Payment("x", 5), new Payment("y", 5)));
              books.bookAll(List.of(new Payment("y", 5), new Payment("z", 5)));
              books.report();
            });
    assertThat(reported).containsExactly(1, 4);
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
