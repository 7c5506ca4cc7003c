package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Check.Pace.BUSY;
import static io.github.repeatguard.tck.Check.Pace.WAITING;
import static io.github.repeatguard.tck.Client.LONG;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.LockProviderTck.BorrowedClient;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Rules 5.4 and 5.5. */
final class ThreadChecks {
  private static final Duration THREADS_END = Duration.ofSeconds(15);

  private ThreadChecks() {}

  static List<Check> all() {
    return List.of(
        new Check(Rule.INTERRUPT, "platform threads", BUSY, t -> interrupts(t, Session.DAEMONS)),
        new Check(Rule.INTERRUPT, "virtual threads", BUSY, t -> interrupts(t, virtualThreads())),
        new Check(Rule.CLOSE, "twice, and its threads end", WAITING, ThreadChecks::threadsEnd),
        new Check(Rule.CLOSE, "a borrowed client", WAITING, ThreadChecks::borrowed));
  }

  /** This jar is built for JDK 17. */
  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) {
      throw NotChecked.excused("it needs JDK 21 or later");
    }
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }

  private static void interrupts(Trial t, ThreadFactory victims) throws Exception {
    Client client = t.ownClient();
    try {
      for (int round = 0; round < 20; round++) {
        // With no bystander, a victim is the lone caller that may do its own sending.
        int bystanders = round % 4 == 0 ? 0 : 4;
        t.together(
            bystanders == 0 ? 1 : bystanders + 2,
            i ->
                i < bystanders
                    ? AcquireChecks.cycles(client, 2)
                    : interruptOne(client.failing(), victims));
      }
      AcquireChecks.cycles(client, 1);
    } catch (StoreException e) {
      Violation.unless(
          t.unexplainedFailure().isEmpty(), "a caller that nobody interrupted got " + e);
      throw e;
    }
  }

  /**
   * The victim may throw StoreException. It calls without a pause, so the interrupt hits a call.
   */
  private static boolean interruptOne(Client client, ThreadFactory victims) throws Exception {
    CountDownLatch calling = new CountDownLatch(1);
    AtomicBoolean sent = new AtomicBoolean();
    FutureTask<Boolean> victim =
        new FutureTask<>(
            () -> {
              calling.countDown();
              for (int calls = 0; !sent.get(); calls++) {
                if (calls < 200) {
                  acquireOrFail(client);
                } else {
                  Thread.onSpinWait();
                }
              }
              keepsFlag("a call that was interrupted");
              acquireOrFail(client);
              keepsFlag("a call on an interrupted thread");
              return true;
            });
    Thread thread = victims.newThread(victim);
    thread.start();
    try {
      calling.await();
      Time.sleepUntil(Time.now() + ThreadLocalRandom.current().nextLong(2_000_000));
    } finally {
      thread.interrupt();
      sent.set(true);
    }
    return Trial.result(victim);
  }

  private static void acquireOrFail(Client client) {
    Call call = client.acquire(client.trial().key(), Trial.entry(), LONG);
    if (!call.threw()) {
      call.expectWin();
    }
  }

  private static void keepsFlag(String call) {
    Violation.unless(Thread.currentThread().isInterrupted(), call + " cleared the thread's flag");
  }

  /**
   * A thread joins the group of the one that creates it, which tells this provider's threads from
   * all others. A library may start one for the whole JVM, so only what stays twice is a leak.
   */
  private static void threadsEnd(Trial t) throws Exception {
    List<String> left = List.of();
    for (int round = 0; round < 2; round++) {
      left = threadsLeft(t);
      if (left.isEmpty()) {
        return;
      }
    }
    throw new Violation(
        "%s s after close(), these threads still ran: %s".formatted(THREADS_END.toSeconds(), left));
  }

  private static List<String> threadsLeft(Trial t) throws Exception {
    ThreadGroup group = new ThreadGroup(t.namespace);
    FutureTask<Boolean> life = new FutureTask<>(() -> useAndClose(t));
    Thread user = new Thread(group, life, "repeatguard-tck");
    user.setDaemon(true);
    user.start();
    user.join();
    Trial.result(life);
    long deadline = Time.after(THREADS_END);
    while (group.activeCount() > 0 && Time.now() < deadline) {
      Thread.sleep(100);
    }
    Thread[] alive = new Thread[100];
    return Arrays.stream(alive, 0, group.enumerate(alive)).map(Thread::getName).toList();
  }

  /** Its callers are in the group too, since a provider may start threads only under load. */
  private static boolean useAndClose(Trial t) throws Exception {
    Client client = t.ownClient();
    List<FutureTask<Boolean>> callers =
        Stream.generate(() -> new FutureTask<>(() -> AcquireChecks.cycles(client, 2)))
            .limit(8)
            .toList();
    callers.forEach(caller -> Session.DAEMONS.newThread(caller).start());
    for (FutureTask<Boolean> caller : callers) {
      Trial.result(caller);
    }
    for (String which : List.of("first", "second")) {
      try {
        t.close(client.provider());
      } catch (RuntimeException e) {
        throw new Violation("the " + which + " close() threw", e);
      }
    }
    return true;
  }

  private static void borrowed(Trial t) throws Exception {
    BorrowedClient lent =
        t.subject().borrowedClient().orElseThrow(() -> NotChecked.without("borrowedClient()"));
    t.own(lent.client());
    LockProvider first = t.connect(lent.newProvider());
    Client second = t.client("a second borrower", t.connect(lent.newProvider()));
    AcquireChecks.cycles(t.client("the first borrower", first), 1);
    first.close();
    // A client may close in the background.
    Thread.sleep(500);
    try {
      AcquireChecks.cycles(second, 1);
    } catch (StoreException e) {
      Violation.unless(
          t.unexplainedFailure().isEmpty(), "after one borrower closed, another got " + e);
      throw e;
    }
  }
}
