package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.Children.Member;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/** Rules 3.3 and 3.5: neither a client's clock nor its end has a say in expiry. */
final class ClientChecks {
  private ClientChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.STORE_CLOCK, "a client an hour ahead", WAITING, t -> skew(t, Member.AHEAD)),
        new Check(
            Rule.STORE_CLOCK, "a client an hour behind", WAITING, t -> skew(t, Member.BEHIND)),
        new Check(Rule.STORE_CLOCK, "purging an hour ahead", WAITING, ClientChecks::purgeAhead),
        new Check(Rule.OUTLIVES_CLIENT, "the client is closed", WAITING, ClientChecks::closed),
        new Check(Rule.OUTLIVES_CLIENT, "its process is killed", WAITING, ClientChecks::killed));
  }

  /** The time zone is checked even where the clock cannot be moved. */
  private static void skew(Trial t, Member member) throws Exception {
    Child child = t.session.children.member(member);
    Client far = t.client("the child in " + member.zone, child);
    for (Client writer : List.of(t.a, far)) {
      Client other = writer.equals(far) ? t.a : far;
      String key = t.key();
      Entry live = writer.hold(key);
      other.read(key).expect(live);
      other.acquire(key, Trial.entry(), LONG).expect(live);
      other.replace(key, live.token(), live, LONG).expect(true);
      writer.read(key).expect(live);
    }
    t.together(
        3,
        i -> {
          String key = t.key();
          Duration ttl = t.stretch(2500);
          Call write =
              switch (i) {
                case 0 -> t.a.hold(key, ttl);
                case 1 -> far.hold(key, ttl);
                default -> far.replace(key, t.a.hold(key).token(), Trial.entry(), ttl).expectWin();
              };
          Lifetime.of(t, write).watch(i == 0 ? far : t.a, write.request().entry());
          return true;
        });
    requireSkew(child, member);
  }

  private static void purgeAhead(Trial t) throws Exception {
    String key = t.key();
    Entry live = t.a.hold(key);
    requireSkew(t.session.children.member(Member.AHEAD), Member.AHEAD);
    Thread.sleep(Math.min(t.subject().purgeTime().toMillis() / 3, 20_000));
    t.b.read(key).expect(live);
  }

  private static void requireSkew(Child child, Member member) {
    long theirs = Long.parseLong(child.ask("clock").get(0));
    Duration off = Duration.ofMillis(theirs - System.currentTimeMillis());
    if (off.minusHours(member.hoursOff).abs().toMinutes() >= 5) {
      throw new NotChecked(
          Children.libfaketime()
              .map(library -> library + " did not move the clock of a child JVM")
              .orElse(
                  "it needs libfaketime: install it, or set LIBFAKETIME to the library's path"));
    }
  }

  private static void closed(Trial t) throws Exception {
    Client holder = t.ownClient();
    outlives(t, holder, holder.provider());
  }

  private static void killed(Trial t) throws Exception {
    Child child = t.own(t.session.children.victim());
    outlives(t, t.client("the child", child), child::kill);
  }

  private static void outlives(Trial t, Client holder, AutoCloseable ending) throws Exception {
    String key = t.key();
    Entry lasting = holder.hold(key);
    Call write = holder.hold(t.key(), t.stretch(4000));
    Future<Boolean> ended =
        t.start(
            () -> {
              ending.close();
              return true;
            });
    Lifetime.of(t, write).watch(t.b, write.request().entry());
    Trial.result(ended);
    t.b.acquire(key, Trial.entry(), LONG).expect(lasting);
  }
}
