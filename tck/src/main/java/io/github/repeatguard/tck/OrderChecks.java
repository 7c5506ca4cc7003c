package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;

/** Rule 1.6. */
final class OrderChecks {
  /** The shape of some histories, each on a key of its own. */
  private record Load(int keys, int clients, int threads, int calls, Duration ttl, int pause) {}

  private OrderChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.LINEARIZABLE, "a read sees the last write", BUSY, OrderChecks::freshReads),
        new Check(Rule.LINEARIZABLE, "one of many replaces wins", BUSY, OrderChecks::oneReplace),
        new Check(
            Rule.LINEARIZABLE,
            "random calls from two clients",
            BUSY,
            t -> histories(t, new Load(10, 2, 6, 30, LONG, 0))),
        new Check(
            Rule.LINEARIZABLE,
            "one key many times at once on one client",
            BUSY,
            t -> histories(t, new Load(6, 1, 20, 5, LONG, 0))),
        new Check(
            Rule.LINEARIZABLE,
            "random calls while entries expire",
            EARLY,
            t -> histories(t, new Load(1, 2, 4, 50, Duration.ofMillis(60), 80))));
  }

  private static void freshReads(Trial t) {
    String key = t.key();
    for (int round = 0; round < 20; round++) {
      Client writer = t.either(round);
      Client reader = t.either(round + 1);
      Entry first = writer.hold(key);
      reader.read(key).expect(first);
      Entry next = Trial.entry();
      writer.replace(key, first.token(), next, LONG).expect(true);
      reader.read(key).expect(next);
      writer.release(key, next.token());
      reader.read(key).expect(Call.FREE);
    }
  }

  private static void oneReplace(Trial t) throws Exception {
    String key = t.key();
    Entry live = t.a.hold(key);
    for (int round = 0; round < 15; round++) {
      String token = live.token();
      List<Call> calls = t.together(16, i -> t.either(i).replace(key, token, Trial.entry(), LONG));
      live = AcquireChecks.soleWinner(calls, "replaces of one token");
      t.b.read(key).expect(live);
    }
  }

  private static void histories(Trial t, Load load) throws Exception {
    for (int round = 0; round < load.keys; round++) {
      String key = t.key();
      AtomicReference<String> latest = new AtomicReference<>(Trial.token());
      int seed = round * load.threads;
      t.together(
          load.threads,
          i -> {
            Random random = new Random(31L * (seed + i));
            for (int n = 0; n < load.calls; n++) {
              if (load.pause > 0) {
                Thread.sleep(random.nextInt(load.pause));
              }
              randomCall(t.either(i % load.clients), key, load.ttl, latest, random);
            }
            return true;
          });
      t.log.requireOrder(key);
    }
  }

  /** Threads share the latest token, so that their conditional writes collide. */
  private static void randomCall(
      Client client, String key, Duration ttl, AtomicReference<String> latest, Random random) {
    String token = String.valueOf(latest.get());
    Call call =
        switch (random.nextInt(10)) {
          case 0, 1, 2 -> client.acquire(key, Trial.entry(), ttl);
          case 3, 4 -> client.replace(key, token, Trial.entry(), ttl);
          case 5 -> client.replace(key, token, Trial.entry(token), ttl);
          case 6, 7 -> client.release(key, token);
          default -> client.read(key);
        };
    if (call.won()) {
      latest.set(call.request().entry().token());
    }
  }
}
