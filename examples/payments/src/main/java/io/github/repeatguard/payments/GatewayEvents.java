package io.github.repeatguard.payments;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The gateway reports each charge here, and repeats the report until it is answered with 200. */
@RestController
class GatewayEvents {
  record Charged(@NotBlank String id, @NotNull UUID invoice, @Positive long cents) {}

  private final Invoices invoices;

  GatewayEvents(Invoices invoices) {
    this.invoices = invoices;
  }

  @PostMapping("/gateway/events")
  @Transactional
  @RepeatGuarded(
      name = "book",
      id = "#event.id",
      perCaller = false,
      window = "30d",
      onRepeat = OnRepeat.SKIP)
  public void book(@Valid @RequestBody Charged event) {
    invoices
        .findById(event.invoice())
        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such invoice"))
        .credit(event.cents());
  }
}
