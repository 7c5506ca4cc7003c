package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Rules 1.1 to 1.5. */
final class AcquireChecks {
  private static final int ROUNDS = 20;
  private static final int RACERS = 12;
  private static final int CROWD = 48;

  private AcquireChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.FREE_KEY, "every client sees the entry", EARLY, AcquireChecks::freeKey),
        new Check(Rule.LIVE_KEY, "a loser gets the live entry", EARLY, AcquireChecks::liveKey),
        new Check(Rule.LIVE_KEY, "a loser does not extend it", EARLY, t -> untouched(t, LONG)),
        new Check(
            Rule.LIVE_KEY,
            "a loser does not shorten it",
            EARLY,
            t -> untouched(t, Duration.ofMillis(1))),
        new Check(Rule.ONE_WINNER, "threads of two clients", BUSY, t -> race(t, List.of(t.a, t.b))),
        new Check(Rule.ONE_WINNER, "four processes", WAITING, AcquireChecks::processes),
        new Check(Rule.ONE_WINNER, "a crowd on one client", BUSY, AcquireChecks::crowd),
        new Check(Rule.INDEPENDENT_KEYS, "long and alike keys", BUSY, AcquireChecks::alikeKeys),
        new Check(Rule.INDEPENDENT_KEYS, "many keys at once", BUSY, AcquireChecks::manyKeys),
        new Check(Rule.OWNERSHIP, "other threads and clients", EARLY, AcquireChecks::ownership));
  }

  private static void freeKey(Trial t) {
    for (String token : List.of("a", "0", Trial.token(), Trial.token().repeat(4))) {
      String key = t.key();
      Entry entry = Trial.entry(token);
      t.a.read(key).expect(Call.FREE);
      t.a.acquire(key, entry, LONG).expect(entry);
      t.a.read(key).expect(entry);
      t.b.read(key).expect(entry);
    }
  }

  private static void liveKey(Trial t) {
    String key = t.key();
    Entry live = t.a.hold(key);
    t.a.acquire(key, Trial.entry(), LONG).expect(live);
    t.b.acquire(key, Trial.entry(), LONG).expect(live);
    t.b.acquire(key, Trial.entry(live.token()), LONG).expect(live);
    t.a.read(key).expect(live);
    t.b.read(key).expect(live);
  }

  /** Halfway through, so that a call that starts the TTL afresh shows too. */
  private static void untouched(Trial t, Duration losersTtl) throws InterruptedException {
    String key = t.key();
    Call write = t.a.hold(key, t.stretch(2000));
    Entry live = write.request().entry();
    Lifetime life = Lifetime.of(t, write);
    Time.sleepUntil(write.start() + life.ttl().toNanos() / 2);
    life.during(t.b.acquire(key, Trial.entry(), losersTtl)).expect(live);
    life.during(t.a.acquire(key, live, losersTtl)).expect(live);
    life.watch(t.b, live);
  }

  private static void processes(Trial t) throws Exception {
    List<Client> clients = new ArrayList<>();
    for (Child child : t.session.children.everyone()) {
      clients.add(t.client("child " + (clients.size() + 1), child));
    }
    race(t, clients);
  }

  private static void race(Trial t, List<Client> clients) throws Exception {
    List<Call> expiring =
        Stream.generate(() -> t.a.hold(t.key(), Duration.ofMillis(50))).limit(ROUNDS).toList();
    for (int round = 0; round < ROUNDS; round++) {
      String key = t.key();
      Entry winner = oneWins(t, clients, RACERS, key, "new");
      t.a.release(key, winner.token());
      oneWins(t, clients, RACERS, key, "released");
    }
    for (Call write : expiring) {
      Lifetime.of(t, write).awaitEnd();
      oneWins(t, clients, RACERS, write.request().key(), "expired");
    }
  }

  private static void crowd(Trial t) throws Exception {
    for (int round = 0; round < 5; round++) {
      oneWins(t, List.of(t.a), CROWD, t.key(), "new");
    }
  }

  private static Entry oneWins(Trial t, List<Client> clients, int racers, String key, String state)
      throws Exception {
    List<Call> calls =
        t.together(racers, i -> clients.get(i % clients.size()).acquire(key, Trial.entry(), LONG));
    Entry winner = soleWinner(calls, "acquires of one " + state + " key");
    calls.forEach(call -> call.expect(winner));
    t.b.read(key).expect(winner);
    return winner;
  }

  static Entry soleWinner(List<Call> calls, String what) {
    List<Call> winners = calls.stream().filter(Call::won).toList();
    if (winners.size() != 1) {
      throw new Violation(
          calls.get(0).request().key(),
          "%s of %s concurrent %s won".formatted(winners.size(), calls.size(), what));
    }
    return winners.get(0).request().entry();
  }

  /** They differ in the last or a middle character, in separators, as numbers or not by hash. */
  private static void alikeKeys(Trial t) {
    String stem = t.key() + ":";
    String fill = "x".repeat(127 - stem.length());
    List<String> endings =
        new ArrayList<>(List.of(fill, fill + "a", fill + "b", "a" + fill, "b" + fill));
    endings.addAll(List.of("", ":", "a", "a:", "a:b", "a::b", "a_b", "a-b", "ab", "axb", "___"));
    endings.addAll(List.of("1", "01", "1e0", "an", "c0"));
    Map<String, Entry> held = new LinkedHashMap<>();
    endings.forEach(ending -> held.put(stem + ending, t.a.hold(stem + ending)));
    held.forEach((key, entry) -> t.b.read(key).expect(entry));
    // With one token everywhere, only the key tells the entries apart.
    String token = Trial.token();
    held.replaceAll(
        (key, entry) ->
            t.a
                .replace(key, entry.token(), Trial.entry(token), LONG)
                .expectWin()
                .request()
                .entry());
    held.forEach(
        (key, entry) -> {
          t.b.read(key).expect(entry);
          t.a.release(key, token);
          t.b.read(key).expect(Call.FREE);
        });
  }

  private static void manyKeys(Trial t) throws Exception {
    t.together(CROWD, i -> cycles(t.a, 3));
  }

  /** Takes new keys through every kind of call, and checks each answer. */
  static boolean cycles(Client client, int count) {
    for (int i = 0; i < count; i++) {
      String key = client.trial().key();
      Entry first = client.hold(key);
      Entry next = Trial.entry();
      client.acquire(key, next, LONG).expect(first);
      client.replace(key, first.token(), next, LONG).expect(true);
      client.read(key).expect(next);
      client.release(key, next.token());
      client.read(key).expect(Call.FREE);
    }
    return true;
  }

  private static void ownership(Trial t) throws Exception {
    for (Client other : List.of(t.a, t.b)) {
      String key = t.key();
      Entry first = t.a.hold(key);
      t.a.acquire(key, Trial.entry(), LONG).expect(first);
      t.a.replace(key, Trial.token(), Trial.entry(), LONG).expect(false);
      t.a.release(key, Trial.token());
      t.a.read(key).expect(first);
      Entry next = Trial.entry();
      Trial.result(t.start(() -> other.replace(key, first.token(), next, LONG))).expect(true);
      t.a.release(key, next.token());
      t.a.read(key).expect(Call.FREE);
      Entry again = t.a.hold(key);
      Trial.result(t.start(() -> other.release(key, again.token())));
      t.a.read(key).expect(Call.FREE);
    }
  }
}
