package io.github.repeatguard.spring.web.ledger;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** A row that a request leaves. It has a package of its own, so that only its test maps it. */
@Entity
public class FilterPayment {
  @Id UUID id = UUID.randomUUID();
  String request;

  protected FilterPayment() {}

  public FilterPayment(String request) {
    this.request = request;
  }
}
