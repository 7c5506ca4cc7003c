package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Rules 2.1 to 2.4. */
final class ReplaceChecks {
  private ReplaceChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.REPLACE, "the next entry is stored", EARLY, ReplaceChecks::stores),
        new Check(Rule.REPLACE, "longer, with the same entry", EARLY, t -> longer(t, true)),
        new Check(Rule.REPLACE, "longer, with a new token", EARLY, t -> longer(t, false)),
        new Check(Rule.REPLACE, "shorter, with the same entry", EARLY, t -> shorter(t, true)),
        new Check(Rule.REPLACE, "shorter, with a new token", EARLY, t -> shorter(t, false)),
        new Check(Rule.REPLACE, "never free in between", BUSY, ReplaceChecks::neverFree),
        new Check(Rule.REFUSED_REPLACE, "another token", EARLY, ReplaceChecks::otherToken),
        new Check(Rule.REFUSED_REPLACE, "the expiry stays", EARLY, ReplaceChecks::expiryStays),
        new Check(Rule.REFUSED_REPLACE, "a free or expired key", EARLY, ReplaceChecks::noEntry),
        new Check(Rule.RELEASE, "the live token and others", EARLY, ReplaceChecks::release),
        new Check(Rule.RELEASE, "an earlier holder's token", EARLY, ReplaceChecks::lateRelease),
        new Check(Rule.SENT_TWICE, "each kind of call", EARLY, ReplaceChecks::twice),
        new Check(Rule.SENT_TWICE, "copies at once", BUSY, ReplaceChecks::copies));
  }

  private static void stores(Trial t) {
    String key = t.key();
    Entry first = t.a.hold(key);
    Entry sameToken = Trial.entry(first.token());
    t.a.replace(key, first.token(), sameToken, LONG).expect(true);
    t.b.read(key).expect(sameToken);
    Entry newToken = Trial.entry();
    t.a.replace(key, first.token(), newToken, LONG).expect(true);
    t.b.read(key).expect(newToken);
    t.b.acquire(key, Trial.entry(), LONG).expect(newToken);
  }

  private static void longer(Trial t, boolean same) throws InterruptedException {
    String key = t.key();
    Call write = t.a.hold(key, t.stretch(1000));
    Entry first = write.request().entry();
    Entry next = same ? first : Trial.entry();
    Duration ttl = write.request().ttl().multipliedBy(2).plusMillis(500);
    Call replace = Lifetime.of(t, write).during(t.a.replace(key, first.token(), next, ttl));
    Lifetime.of(t, replace.expect(true)).watch(t.b, next);
  }

  private static void shorter(Trial t, boolean same) throws InterruptedException {
    String key = t.key();
    Entry first = t.a.hold(key);
    Entry next = same ? first : Trial.entry();
    Call replace = t.a.replace(key, first.token(), next, t.stretch(1200)).expect(true);
    Lifetime.of(t, replace).watch(t.b, next);
  }

  private static void neverFree(Trial t) throws Exception {
    String key = t.key();
    Entry first = t.a.hold(key);
    AtomicBoolean replacing = new AtomicBoolean(true);
    t.together(
        4,
        i -> {
          try {
            if (i == 0) {
              replaceOften(t.a, key, first);
            }
            for (int n = 0; i > 0 && n < 1000 && replacing.get(); n++) {
              Call call = i == 1 ? t.b.read(key) : t.either(i).acquire(key, Trial.entry(), LONG);
              if (call.won() || call.answered(Call.FREE)) {
                throw call.violation("so the key was free during a replace");
              }
            }
          } finally {
            replacing.compareAndSet(i == 0, false);
          }
          return true;
        });
  }

  private static void replaceOften(Client client, String key, Entry first) {
    Entry live = first;
    for (int n = 0; n < 100; n++) {
      Entry next = n % 2 == 0 ? Trial.entry() : Trial.entry(live.token());
      client.replace(key, live.token(), next, LONG).expect(true);
      live = next;
    }
  }

  /** Returns tokens that a careless comparison takes for {@code token}, which has 64 digits. */
  private static List<String> nearMisses(String token) {
    return List.of(
        Trial.token(),
        token.substring(0, 63),
        token.substring(0, 63) + "z",
        "z" + token.substring(1),
        token.substring(1),
        token.substring(0, 1));
  }

  private static Entry holdWithLongestToken(Trial t, String key) {
    Entry live = Trial.entry(Trial.token().repeat(4));
    t.a.acquire(key, live, LONG);
    return live;
  }

  private static void otherToken(Trial t) {
    String key = t.key();
    Entry live = holdWithLongestToken(t, key);
    for (String token : nearMisses(live.token())) {
      t.a.replace(key, token, Trial.entry(), LONG).expect(false);
      t.b.replace(key, token, Trial.entry(token), LONG).expect(false);
    }
    t.b.read(key).expect(live);
    Entry next = Trial.entry();
    t.a.replace(key, live.token(), next, LONG).expect(true);
    t.a.replace(key, live.token(), live, LONG).expect(false);
    t.b.read(key).expect(next);
  }

  private static void expiryStays(Trial t) throws InterruptedException {
    String key = t.key();
    Call write = t.a.hold(key, t.stretch(1500));
    Lifetime life = Lifetime.of(t, write);
    t.b.replace(key, Trial.token(), Trial.entry(), Duration.ofMillis(1)).expect(false);
    life.during(t.b.replace(key, Trial.token(), Trial.entry(), LONG)).expect(false);
    life.watch(t.b, write.request().entry());
  }

  private static void noEntry(Trial t) throws InterruptedException {
    refused(t, t.key(), Trial.entry());
    String released = t.key();
    Entry entry = t.a.hold(released);
    t.a.release(released, entry.token());
    refused(t, released, entry);
    Call write = t.a.hold(t.key(), Duration.ofMillis(100));
    Lifetime.of(t, write).awaitEnd();
    refused(t, write.request().key(), write.request().entry());
  }

  private static void refused(Trial t, String key, Entry former) {
    t.a.replace(key, former.token(), former, LONG).expect(false);
    t.a.replace(key, former.token(), Trial.entry(), LONG).expect(false);
    t.b.read(key).expect(Call.FREE);
  }

  private static void release(Trial t) {
    String key = t.key();
    t.a.release(key, Trial.token());
    Entry live = holdWithLongestToken(t, key);
    for (String token : nearMisses(live.token())) {
      t.a.release(key, token);
      t.b.read(key).expect(live);
    }
    t.a.release(key, live.token());
    t.b.read(key).expect(Call.FREE);
    t.b.hold(key);
  }

  private static void lateRelease(Trial t) throws InterruptedException {
    String key = t.key();
    Call write = t.a.hold(key, Duration.ofMillis(100));
    Lifetime.of(t, write).awaitEnd();
    Entry successor = t.b.hold(key);
    t.a.release(key, write.request().entry().token());
    t.b.read(key).expect(successor);
    Entry next = Trial.entry();
    t.b.replace(key, successor.token(), next, LONG).expect(true);
    t.b.release(key, successor.token());
    t.a.read(key).expect(next);
  }

  private static void twice(Trial t) {
    for (Client again : List.of(t.a, t.b)) {
      String key = t.key();
      Entry first = t.a.hold(key);
      again.acquire(key, first, LONG).expect(first);
      Entry next = Trial.entry();
      t.a.replace(key, first.token(), next, LONG).expect(true);
      again.replace(key, first.token(), next, LONG).expect(true);
      t.a.read(key).expect(next);
      t.a.release(key, next.token());
      again.read(key).expect(Call.FREE);
      Entry successor = t.b.hold(key);
      again.release(key, next.token());
      t.b.read(key).expect(successor);
    }
  }

  private static void copies(Trial t) throws Exception {
    for (int round = 0; round < 5; round++) {
      String key = t.key();
      Entry first = Trial.entry();
      Entry next = Trial.entry();
      t.together(8, i -> t.either(i).acquire(key, first, LONG).expect(first));
      t.together(8, i -> t.either(i).replace(key, first.token(), next, LONG).expect(true));
      t.together(8, i -> t.either(i).replace(key, next.token(), next, LONG).expect(true));
      t.b.read(key).expect(next);
      t.together(8, i -> t.either(i).release(key, next.token()));
      t.b.read(key).expect(Call.FREE);
    }
  }
}
