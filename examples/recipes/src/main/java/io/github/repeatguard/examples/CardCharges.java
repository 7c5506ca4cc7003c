package io.github.repeatguard.examples;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.io.IOException;
import java.util.Optional;

/** A side effect in another system, made at most once. */
record CardCharges(RepeatGuard guard, Bank bank) {
  static final class DeclinedException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  interface Bank {
    String charge(String id, long cents) throws IOException;

    /** Returns the receipt, or else makes sure that no charge with this id can still arrive. */
    Optional<String> findOrCancel(String id) throws IOException;
  }

  Outcome<String> charge(String id, long cents) throws IOException {
    return guard
        .with(p -> p.withFreeOnFailure(e -> e instanceof DeclinedException))
        .tryRun(
            Key.id("charge", id).withFingerprint(cents),
            Codec.string(),
            () -> bank.charge(id, cents),
            () -> bank.findOrCancel(id));
  }
}
