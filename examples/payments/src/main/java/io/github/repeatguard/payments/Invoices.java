package io.github.repeatguard.payments;

import java.util.Optional;
import java.util.UUID;
import org.springframework.data.repository.CrudRepository;

interface Invoices extends CrudRepository<Invoice, UUID> {
  Optional<Invoice> findByIdAndCustomer(UUID id, String customer);
}
