package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;

/** A client that reaches the store through a fault proxy of its own. */
record Detour(Trial trial, FaultProxy proxy, Client client) {
  static final Duration RECOVERY_LIMIT = Duration.ofSeconds(45);

  /** Returns a detour whose client has answered. */
  static Detour open(Trial t) throws Exception {
    return open(t, Duration.ZERO);
  }

  /** Like {@link #open(Trial)}, with a delay in every round trip from the first. */
  static Detour open(Trial t, Duration delay) throws Exception {
    FaultProxy proxy = proxy(t);
    proxy.delay(delay);
    try {
      return of(t, proxy, t.connect(() -> t.subject().newProviderVia(proxy.address())));
    } catch (StoreException e) {
      throw new NotChecked("no client got through the proxy (see newProviderVia()): " + e);
    }
  }

  static FaultProxy proxy(Trial t) {
    String hooks = "storeAddress(), or a url() with one address";
    return t.own(
        FaultProxy.to(t.subject().storeAddress().orElseThrow(() -> NotChecked.without(hooks))));
  }

  static Detour of(Trial t, FaultProxy proxy, LockProvider provider) {
    t.own(proxy::restore);
    return new Detour(t, proxy, t.client("the client behind the proxy", provider));
  }

  static NotChecked bypassed() {
    return new NotChecked("the client goes around the proxy; override newProviderVia()");
  }

  /**
   * Gives up if, while the proxy lets nothing through, the client learns what only the store knows.
   * Clients of a cluster do that by connecting to the addresses that its members announce.
   */
  void requireNoBypass() {
    String key = trial.key();
    Entry secret = trial.a.hold(key);
    if (client.failing().read(key).answered(secret)) {
      throw bypassed();
    }
  }

  /** Ends the fault, and waits until a burst of calls all succeed. */
  void recover() throws Exception {
    proxy.restore();
    long deadline = Time.after(RECOVERY_LIMIT);
    while (true) {
      boolean last = Time.now() > deadline;
      try {
        trial.together(4, i -> AcquireChecks.cycles(client, 1));
        trial.forgiveFailures(client);
        return;
      } catch (StoreException e) {
        Violation.unless(
            !last,
            "%s s after the store was back, a call still threw %s"
                .formatted(RECOVERY_LIMIT.toSeconds(), e));
        Thread.sleep(250);
      }
    }
  }
}
