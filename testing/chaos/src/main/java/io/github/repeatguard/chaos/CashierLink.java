package io.github.repeatguard.chaos;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.LocalServer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Keeps one {@link Cashier} busy with the payers' requests, and replaces it when it is killed. */
final class CashierLink implements AutoCloseable {
  private final Payers payers;
  private final ChildJvm.Builder launcher;
  private final FutureTask<Boolean> feeder = new FutureTask<>(this::feed);
  private volatile ChildJvm cashier;
  private volatile boolean ready;
  private volatile boolean killed;

  CashierLink(LocalServer database, Payers payers) {
    this.payers = payers;
    this.launcher = ChildJvm.of(Cashier.class, database.url(), "" + database.port());
    this.cashier = launcher.start();
    Thread thread = new Thread(feeder, "cashier link");
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns whether a cashier is taking requests. Throws if one ended without being killed. */
  boolean isReady() throws ExecutionException, InterruptedException {
    return feeder.isDone() ? feeder.get() : ready;
  }

  void kill() {
    ChildJvm victim = cashier;
    ready = false;
    killed = true;
    victim.kill();
  }

  void pause(long millis) throws InterruptedException {
    cashier.pause();
    Thread.sleep(millis);
    cashier.resume();
  }

  void dropACommitAnswer() {
    cashier.send(Cashier.DROP_A_COMMIT_ANSWER);
  }

  @Override
  public void close() {
    feeder.cancel(true);
    cashier.close();
  }

  private boolean feed() throws InterruptedException {
    Map<Integer, Payers.Request> unanswered = new HashMap<>();
    while (true) {
      Commands.answer(cashier);
      ready = true;
      try {
        while (!killed || !unanswered.isEmpty()) {
          exchange(unanswered);
        }
      } catch (IllegalStateException ended) {
        if (!killed) {
          throw ended;
        }
      }
      unanswered.values().forEach(payers::retry);
      unanswered.clear();
      cashier.close();
      killed = false;
      cashier = launcher.start();
    }
  }

  /** Sends a request if the cashier has a thread for it, and otherwise reads an answer. */
  private void exchange(Map<Integer, Payers.Request> unanswered) throws InterruptedException {
    Payers.Request request =
        unanswered.size() < Cashier.THREADS ? payers.next(unanswered.isEmpty()) : null;
    if (request != null) {
      unanswered.put(request.number(), request);
      Commands.send(cashier, request.number(), request.payment());
    } else if (!unanswered.isEmpty()) {
      String[] words = Commands.answer(cashier).split(" ", 3);
      Payers.Request answered = requireNonNull(unanswered.remove(Integer.valueOf(words[0])));
      payers.answered(answered, Cashier.Reply.valueOf(words[1]), words[2]);
    }
  }
}
