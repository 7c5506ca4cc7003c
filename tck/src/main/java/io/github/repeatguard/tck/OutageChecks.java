package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Rules 5.1 and 5.2. */
final class OutageChecks {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  /** More callers than a usual pool has connections, so that some of them queue. */
  private static final int CROWD = 40;

  private OutageChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.OUTAGE, "the store refuses", WAITING, t -> fails(t, FaultProxy::refuse)),
        new Check(Rule.OUTAGE, "the store is silent", WAITING, t -> fails(t, FaultProxy::silence)),
        new Check(Rule.RECOVERY, "after refusals", WAITING, t -> recovers(t, FaultProxy::refuse)),
        new Check(Rule.RECOVERY, "after silence", WAITING, t -> recovers(t, FaultProxy::silence)),
        new Check(Rule.RECOVERY, "it was down at the start", WAITING, OutageChecks::downAtStart));
  }

  /** The first wave meets open connections, and the second has to make new ones. */
  private static void fails(Trial t, Consumer<FaultProxy> fault) throws Exception {
    Detour detour = Detour.open(t);
    List<Call> held = hold(detour.client(), 4);
    fault.accept(detour.proxy());
    for (int callers : List.of(CROWD, 4)) {
      List<Call> calls = wave(detour, held, callers);
      for (Call call : calls) {
        if (!call.threw()) {
          detour.requireNoBypass();
          throw call.violation("but must throw StoreException while the store is out of reach");
        }
      }
      for (Call call : calls) {
        long took = call.end() - call.start();
        if (took > LIMIT.toNanos()) {
          throw Inconclusive.suspect(call.request() + " threw after " + Time.millis(took) + " ms");
        }
      }
    }
  }

  private static void recovers(Trial t, Consumer<FaultProxy> fault) throws Exception {
    Detour detour = Detour.open(t);
    List<Call> held = hold(detour.client(), 4);
    String key = t.key();
    Entry kept = detour.client().hold(key);
    fault.accept(detour.proxy());
    if (wave(detour, held, 8).stream().anyMatch(call -> !call.threw())) {
      detour.requireNoBypass();
    }
    detour.recover();
    t.b.read(key).expect(kept);
  }

  private static void downAtStart(Trial t) throws Exception {
    FaultProxy proxy = Detour.proxy(t);
    proxy.refuse();
    LockProvider provider =
        Trial.result(
            t.start(() -> t.subject().newProviderVia(proxy.address())),
            Time.after(Duration.ofMinutes(2)),
            "creating a provider waited for a store that was down");
    Detour detour = Detour.of(t, proxy, provider);
    detour.requireNoBypass();
    detour.recover();
  }

  private static List<Call> hold(Client client, int count) throws Exception {
    return client.trial().together(count, i -> client.hold(client.trial().key(), LONG));
  }

  /** Makes calls of every kind at once, on new keys and on those that the client knows. */
  private static List<Call> wave(Detour detour, List<Call> held, int callers) throws Exception {
    Trial t = detour.trial();
    Client client = detour.client().failing();
    List<Future<Call>> started = new ArrayList<>();
    for (int i = 0; i < callers; i++) {
      int kind = i % 4;
      String key = i / 4 % 2 == 0 ? held.get(kind).request().key() : t.key();
      Entry entry = held.get(kind).request().entry();
      started.add(
          t.start(
              () ->
                  switch (kind) {
                    case 0 -> client.acquire(key, Trial.entry(), LONG);
                    case 1 -> client.replace(key, entry.token(), entry, LONG);
                    case 2 -> client.release(key, entry.token());
                    default -> client.read(key);
                  }));
    }
    long deadline = Time.after(Detour.HUNG);
    List<Call> calls = new ArrayList<>();
    for (Future<Call> call : started) {
      calls.add(Trial.result(call, deadline, Detour.hung()));
    }
    return calls;
  }
}
