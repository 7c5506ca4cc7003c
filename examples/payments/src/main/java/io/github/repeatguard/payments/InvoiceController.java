package io.github.repeatguard.payments;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.security.Principal;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The customers' API. The filter guards its POSTs; see application.properties. */
@RestController
class InvoiceController {
  record NewInvoice(@Positive long cents) {}

  record Payment(@NotBlank String card) {}

  private final Invoices invoices;
  private final Gateway gateway;

  InvoiceController(Invoices invoices, Gateway gateway) {
    this.invoices = invoices;
    this.gateway = gateway;
  }

  @PostMapping("/invoices")
  @ResponseStatus(HttpStatus.CREATED)
  Invoice.View create(@Valid @RequestBody NewInvoice request, Principal customer) {
    return invoices.save(new Invoice(customer.getName(), request.cents())).view();
  }

  @GetMapping("/invoices/{id}")
  Invoice.View show(@PathVariable UUID id, Principal customer) {
    return find(id, customer).view();
  }

  @PostMapping("/invoices/{id}/payment")
  Gateway.Receipt pay(
      @PathVariable UUID id, @Valid @RequestBody Payment payment, Principal customer) {
    long cents = find(id, customer).openCents();
    if (cents <= 0) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "This invoice is paid");
    }
    return gateway.charge(id, cents, payment.card());
  }

  private Invoice find(UUID id, Principal customer) {
    return invoices
        .findByIdAndCustomer(id, customer.getName())
        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such invoice"));
  }
}
