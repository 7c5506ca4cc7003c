package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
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
      requireFailures(detour, () -> wave(detour, held, callers));
    }
  }

  /** Requires that each of the calls, which meet an outage, fails in time. */
  static void requireFailures(Detour detour, Callable<List<Call>> makeCalls) throws Exception {
    AtomicLong starved = new AtomicLong();
    Future<?> meter = detour.trial().start(() -> measureStarvation(starved));
    List<Call> calls = makeCalls.call();
    meter.cancel(true);
    for (Call call : calls) {
      if (!call.threw()) {
        detour.requireNoBypass();
        throw call.violation("but must throw StoreException while the store is out of reach");
      }
    }
    Call last = Collections.max(calls, Comparator.comparingLong(Call::nanos));
    long late = last.nanos() - LIMIT.toNanos();
    if (late > 0) {
      String seen = last.request() + " threw after " + Time.millis(last.nanos()) + " ms";
      throw late > starved.get() ? new Violation(seen) : Inconclusive.suspect(seen);
    }
  }

  /** Adds up how long a thread that wants to run has to wait, until it is interrupted. */
  private static boolean measureStarvation(AtomicLong nanos) throws InterruptedException {
    while (true) {
      long due = Time.after(Duration.ofMillis(10));
      Time.sleepUntil(due);
      nanos.addAndGet(Time.now() - due);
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
    LockProvider provider;
    try {
      provider = t.open(() -> t.subject().newProviderVia(proxy.address()));
    } catch (NotChecked e) {
      throw e;
    } catch (Exception e) {
      throw new Violation("a store that is down may fail calls, but creating a provider threw", e);
    }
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
    List<Call> calls = new ArrayList<>();
    for (Future<Call> call : started) {
      calls.add(Trial.result(call));
    }
    return calls;
  }
}
