package io.github.repeatguard.examples;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** A payment with an idempotency id. */
record Payments(RepeatGuard guard, Bank bank) {
  record Payment(String id, String account, long cents) {}

  record Reply(int status, String body) {}

  interface Bank {
    String charge(Payment payment) throws TimeoutException;
  }

  Reply pay(String user, Payment payment) throws TimeoutException {
    Key key = Key.id("pay", payment.id()).scopedBy(user).withFingerprint(payment);
    Outcome<String> outcome =
        guard
            .with(p -> p.withWaitUpTo(Duration.ofSeconds(5)))
            .with(p -> p.withKeepOnFailure(e -> e instanceof TimeoutException))
            .tryRun(key, Codec.string(), () -> bank.charge(payment));
    if (outcome instanceof Outcome.Mismatch) {
      return new Reply(422, "This id belongs to another payment");
    } else if (outcome instanceof Outcome.InProgress) {
      return new Reply(409, "Still working; ask again");
    } else if (outcome instanceof Outcome.AlreadyDone) {
      return new Reply(409, "Already sent to the bank; check the statement");
    }
    return new Reply(200, outcome.orElseThrow());
  }
}
