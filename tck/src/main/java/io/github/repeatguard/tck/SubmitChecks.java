package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.EARLY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.Call.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Rule 1.8. */
final class SubmitChecks {
  /** More than a usual batch holds. */
  private static final int MANY = 300;

  private SubmitChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.SUBMIT, "every kind of command", BUSY, SubmitChecks::everyKind),
        new Check(Rule.SUBMIT, "one key many times in a list", BUSY, SubmitChecks::oneKey),
        new Check(Rule.SUBMIT, "a long list", BUSY, SubmitChecks::longList),
        new Check(Rule.SUBMIT, "each command's own TTL", EARLY, SubmitChecks::ttls),
        new Check(Rule.SUBMIT, "the store is silent", WAITING, SubmitChecks::silent));
  }

  /** One list has each kind of command on a free key, on its own entry and on another's. */
  private static void everyKind(Trial t) throws Exception {
    List<Request> requests = new ArrayList<>();
    for (int state = 0; state < 3; state++) {
      for (Command.Kind kind : Command.Kind.values()) {
        String key = t.key();
        Entry live = state == 0 ? Trial.entry() : t.b.hold(key);
        String token = state == 1 ? live.token() : Trial.token();
        requests.add(new Request(kind, key, token, Trial.entry(), LONG));
      }
    }
    t.a.submitAndWait(List.of());
    t.a.submitAndWait(requests);
    requests.forEach(request -> Race.judge(t, request.key()));
  }

  private static void oneKey(Trial t) throws Exception {
    String key = t.key();
    List<Request> acquires = Stream.generate(() -> Request.acquire(key, LONG)).limit(8).toList();
    Entry live = AcquireChecks.soleWinner(t.a.submitAndWait(acquires), "acquires in one list");
    t.a.submitAndWait(
        Stream.generate(() -> Request.replace(key, live.token(), LONG)).limit(8).toList());
    Race.judge(t, key);
  }

  private static void longList(Trial t) throws Exception {
    List<Request> acquires =
        Stream.generate(() -> Request.acquire(t.key(), LONG)).limit(MANY).toList();
    t.a.submitAndWait(acquires).forEach(Call::expectWin);
    List<Call> reads = t.b.submitAndWait(acquires.stream().map(Request::asRead).toList());
    for (int i = 0; i < MANY; i++) {
      reads.get(i).expect(acquires.get(i).entry());
    }
    t.a.submitAndWait(acquires.stream().map(Request::asRelease).toList());
  }

  private static void ttls(Trial t) throws Exception {
    List<Request> writes = new ArrayList<>();
    for (Duration ttl : List.of(t.stretch(1200), t.stretch(2400))) {
      String held = t.key();
      writes.add(Request.replace(held, t.b.hold(held).token(), ttl));
      writes.add(Request.acquire(t.key(), ttl));
    }
    List<Call> calls = t.a.submitAndWait(writes);
    t.together(
        calls.size(),
        i -> {
          Lifetime.of(t, calls.get(i).expectWin()).watch(t.b, writes.get(i).entry());
          return true;
        });
  }

  private static void silent(Trial t) throws Exception {
    Detour detour = Detour.open(t);
    String held = t.key();
    Request renewal = Request.replace(held, detour.client().hold(held).token(), LONG);
    List<Request> requests =
        List.of(Request.acquire(t.key(), LONG), renewal, renewal.asRead(), renewal.asRelease());
    detour.proxy().silence();
    OutageChecks.requireFailures(
        detour,
        () -> {
          long start = Time.now();
          List<CompletableFuture<Call>> calls = detour.client().failing().submit(requests);
          long millis = Time.millis(Time.now() - start);
          if (millis > 1000) {
            String seen = "submit() waited " + millis + " ms for a silent store";
            throw calls.stream().anyMatch(Future::isDone)
                ? new Violation(seen)
                : Inconclusive.suspect(seen);
          }
          return Client.answers(requests, calls);
        });
  }
}
