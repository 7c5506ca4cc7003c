package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Rule 5.3. The reply that is lost is the first after another client sees the write, so it is the
 * right one however many round trips a call takes.
 */
final class LostReplyChecks {
  private LostReplyChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.LOST_REPLY, "the write went through", WAITING, LostReplyChecks::applied),
        new Check(Rule.LOST_REPLY, "the TTL went with it", WAITING, LostReplyChecks::expires),
        new Check(Rule.LOST_REPLY, "the key has moved on", WAITING, LostReplyChecks::movedOn));
  }

  private static void applied(Trial t) throws Exception {
    Detour detour = Detour.open(t);
    Client client = detour.client().failing();
    String key = t.key();
    Entry first = Trial.entry();
    truthful(lose(detour, () -> client.acquire(key, first, LONG), () -> has(t, key, first)));
    t.b.read(key).expect(first);
    Entry next = Trial.entry();
    truthful(
        lose(
            detour, () -> client.replace(key, first.token(), next, LONG), () -> has(t, key, next)));
    t.b.read(key).expect(next);
  }

  /** A provider that sets the TTL with a second command never gets that far. */
  private static void expires(Trial t) throws Exception {
    Detour detour = Detour.open(t);
    Client client = detour.client().failing();
    Duration ttl = t.stretch(1500);
    Entry next = Trial.entry();

    String free = t.key();
    Call acquire = lose(detour, () -> client.acquire(free, next, ttl), () -> has(t, free, next));
    String held = t.key();
    String token = t.a.hold(held).token();
    Call replace =
        lose(detour, () -> client.replace(held, token, next, ttl), () -> has(t, held, next));

    for (Call write : List.of(acquire, replace)) {
      Lifetime.of(t, write).awaitEnd();
      t.b.read(write.request().key()).expect(Call.FREE);
    }
  }

  /** A call that is sent again, or arrives late, must leave a successor's entry alone. */
  private static void movedOn(Trial t) throws Exception {
    Detour detour = Detour.open(t);
    Client client = detour.client().failing();
    Client other = t.b.failing();
    Entry successor = Trial.entry();

    String acquired = t.key();
    Entry mine = Trial.entry();
    lose(
        detour,
        () -> client.acquire(acquired, mine, LONG),
        () ->
            has(t, acquired, mine) && other.replace(acquired, mine.token(), successor, LONG).won());
    t.b.read(acquired).expect(successor);

    String released = t.key();
    Entry first = detour.client().hold(released);
    lose(
        detour,
        () -> client.release(released, first.token()),
        () -> has(t, released, Call.FREE) && other.acquire(released, successor, LONG).won());
    t.b.read(released).expect(successor);

    String replaced = t.key();
    Entry second = t.a.hold(replaced);
    Entry next = Trial.entry();
    lose(
        detour,
        () -> client.replace(replaced, second.token(), next, LONG),
        () ->
            has(t, replaced, next) && other.replace(replaced, next.token(), successor, LONG).won());
    t.b.read(replaced).expect(successor);

    String late = t.key();
    Entry third = t.a.hold(late);
    detour.proxy().silence();
    Future<Call> renewal = t.start(() -> client.replace(late, third.token(), third, LONG));
    Thread.sleep(300);
    t.b.replace(late, third.token(), successor, LONG).expect(true);
    detour.recover();
    Call renewed = Trial.result(renewal);
    if (!renewed.threw()) {
      renewed.expect(false);
    }
    t.b.read(late).expect(successor);
  }

  private static boolean has(Trial t, String key, Object live) {
    return t.b.failing().read(key).answered(live);
  }

  private static void truthful(Call call) {
    if (!call.threw() && !call.won()) {
      throw call.violation("although it had stored its entry and only the reply was lost");
    }
  }

  private static Call lose(Detour detour, Callable<Call> write, BooleanSupplier applied)
      throws Exception {
    Future<Void> dropped = detour.proxy().dropReplyWhen(new Impatient(detour.trial(), applied));
    Call call = write.call();
    detour.trial().log.lostReply(call);
    if (!dropped.isDone()) {
      detour.proxy().refuse();
      detour.requireNoBypass();
      throw Inconclusive.missed("no reply followed the write: " + call);
    }
    detour.recover();
    return call;
  }

  /**
   * Says no while a condition takes long to answer. A read may wait for the lock of a transaction
   * that cannot go on until the proxy lets its reply pass.
   */
  private static final class Impatient implements BooleanSupplier {
    private static final long MOST_MILLIS = 1400;

    private final Trial trial;
    private final BooleanSupplier condition;

    /** The latest test of the condition, which may have acted on what it saw. Guarded by this. */
    private Future<Boolean> latest = CompletableFuture.completedFuture(false);

    Impatient(Trial trial, BooleanSupplier condition) {
      this.trial = trial;
      this.condition = condition;
    }

    @Override
    public synchronized boolean getAsBoolean() {
      long patience = Math.min(trial.stretch(400).toMillis(), MOST_MILLIS);
      try {
        if (!latest.get(patience, MILLISECONDS)) {
          latest = trial.start(condition::getAsBoolean);
        }
        return latest.get(patience, MILLISECONDS);
      } catch (TimeoutException | ExecutionException unanswered) {
        return false;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
  }
}
