package io.github.repeatguard.payments;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.UUID;

/** What a customer owes, and what has been paid. */
@Entity
@SuppressWarnings("NullAway.Init") // JPA fills the fields.
public class Invoice {
  record View(UUID id, long cents, long paidCents) {}

  @Id @GeneratedValue private UUID id;
  @Version long version;
  String customer;
  private long cents;
  private long paidCents;

  protected Invoice() {}

  Invoice(String customer, long cents) {
    this.customer = customer;
    this.cents = cents;
  }

  long openCents() {
    return cents - paidCents;
  }

  void credit(long amount) {
    paidCents += amount;
  }

  View view() {
    return new View(id, cents, paidCents);
  }
}
