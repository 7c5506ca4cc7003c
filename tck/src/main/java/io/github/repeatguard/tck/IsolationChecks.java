package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.ALONE;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Rule 1.7: a key that the store cannot serve harms no other. */
final class IsolationChecks {
  /** More callers than a usual pool has connections. */
  private static final int CROWD = 24;

  /** How long other keys are watched once the whole crowd has set off. */
  private static final Duration WATCHED_FOR = Duration.ofSeconds(4);

  /** Leaves time to give up on a batch with the blocked key, and to send the rest again. */
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(3);

  private IsolationChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.ISOLATION, "one failing command", ALONE, IsolationChecks::failing),
        new Check(Rule.ISOLATION, "one blocked key", WAITING, IsolationChecks::blocked));
  }

  private static void failing(Trial t) throws Exception {
    String broken = t.key();
    t.own(t.subject().breakKey(broken).orElseThrow(() -> excused("breakKey()")));
    Client client = t.ownClient();
    t.together(
        CROWD,
        i -> {
          for (int round = 0; round < 5; round++) {
            if (i % 8 != 0) {
              AcquireChecks.cycles(client, 1);
            } else {
              Call call = client.failing().acquire(broken, Trial.entry(), LONG);
              if (!call.threw()) {
                throw call.violation("but breakKey() should have made it throw StoreException");
              }
            }
          }
          return true;
        });
    List<Call.Request> list =
        IntStream.range(0, 9)
            .mapToObj(i -> Call.Request.acquire(i == 4 ? broken : t.key(), LONG))
            .toList();
    for (Call call : client.failing().submitAndWait(list)) {
      if (!call.won() && !call.request().key().equals(broken)) {
        String seen = "in a list with one failing command, " + call;
        throw SlowCalls.isSlow(call) ? Inconclusive.suspect(seen) : new Violation(seen);
      }
    }
  }

  /** A second client leaves the blocked key alone, and shows how slow the machine is. */
  private static void blocked(Trial t) throws Exception {
    Call write = t.a.hold(t.key(), LONG);
    String key = write.request().key();
    AutoCloseable block =
        t.ownUntilClosed(t.subject().blockKey(key).orElseThrow(() -> excused("blockKey()")));
    Client client = t.ownClient();
    Client failing = client.failing();

    AtomicLong end = new AtomicLong(Long.MAX_VALUE);
    Future<List<Call>> sharing = t.start(() -> bystander(failing, end));
    Future<List<Call>> apart = t.start(() -> bystander(t.b, end));
    List<Future<Call>> retries = new ArrayList<>();
    for (int i = 0; i < CROWD; i++) {
      Race.Move move = i % 2 == 0 ? Race.Move.RENEW : Race.Move.ACQUIRE;
      CountDownLatch setOff = new CountDownLatch(1);
      retries.add(
          t.start(
              () -> {
                setOff.countDown();
                return move.make(failing, write);
              }));
      setOff.await();
      // One at a time, so that they do not all share a batch.
      Thread.sleep(80);
    }
    end.set(Time.after(WATCHED_FOR));
    requireUnharmed(Trial.result(sharing), Trial.result(apart));

    block.close();
    for (Future<Call> retry : retries) {
      Trial.result(retry);
    }
    client.read(key).expect(write.request().entry());
  }

  private static List<Call> bystander(Client client, AtomicLong end) throws InterruptedException {
    List<Call> calls = new ArrayList<>();
    while (Time.now() < end.get()) {
      Call write = client.acquire(client.trial().key(), Trial.entry(), LONG);
      calls.add(write);
      if (!write.threw()) {
        calls.add(Race.Move.RENEW.make(client, write.expectWin()));
        calls.add(Race.Move.RELEASE.make(client, write));
      }
      Thread.sleep(50);
    }
    return calls;
  }

  private static void requireUnharmed(List<Call> sharing, List<Call> apart) {
    for (Call call : sharing) {
      if (call.threw() || call.nanos() > LONGEST_DELAY.toNanos()) {
        String seen =
            "while another key was blocked, %s after %s ms"
                .formatted(call, Time.millis(call.nanos()));
        throw apart.stream().anyMatch(SlowCalls::isSlow)
            ? Inconclusive.suspect(seen)
            : new Violation(seen);
      }
      if (call.request().kind() == Command.Kind.REPLACE) {
        call.expectWin();
      }
    }
  }

  private static NotChecked excused(String hook) {
    return NotChecked.excused("it needs the hook " + hook);
  }
}
