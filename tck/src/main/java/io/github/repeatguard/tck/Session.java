package io.github.repeatguard.tck;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.thread.Daemons;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.Check.Pace;
import io.github.repeatguard.tck.Verdict.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** One run of the TCK: it overlaps the cases, and tries again those that a busy machine spoiled. */
final class Session {
  static final ThreadFactory DAEMONS = Daemons.named("tck");

  private static final int MOST_TRIALS = 6;
  private static final int MOST_SUSPECT_TRIALS = 3;
  private static final Duration TRIAL_LIMIT = Duration.ofMinutes(5);

  final LockProviderTck subject;
  final ExecutorService threads = Executors.newCachedThreadPool(DAEMONS);
  final Children children;
  final SlowCalls slowCalls = new SlowCalls();
  private final Semaphore busy = new Semaphore(2, true);
  private final Semaphore connecting = new Semaphore(2, true);

  /** The two clients that most cases share. Filled before any case starts. */
  private final List<LockProvider> shared = new CopyOnWriteArrayList<>();

  private Session(LockProviderTck subject) {
    this.subject = subject;
    this.children = new Children(subject, threads);
  }

  /**
   * Runs the cases of some rules.
   *
   * @throws StoreException if the store cannot be reached at all
   * @throws Violation if the first provider hangs
   */
  static Report run(LockProviderTck subject, Set<Rule> rules) throws Exception {
    return run(subject, Check.of(rules));
  }

  static Report run(LockProviderTck subject, List<Check> checks) throws Exception {
    long began = Time.now();
    Session session = new Session(subject);
    try {
      List<Verdict> verdicts = session.judgeAll(checks);
      Duration took = Duration.ofNanos(Time.now() - began);
      return new Report(verdicts, subject.expirySlack(), subject.purgeTime(), took);
    } finally {
      session.threads.shutdownNow();
      session.children.close();
      session.shared.forEach(provider -> Trial.closeQuietly(() -> close(provider)));
    }
  }

  /** Opens a provider and waits for its first answer. Clients are costly, so few start at once. */
  LockProvider connect(Watchdog watchdog, Callable<LockProvider> open) throws Exception {
    connecting.acquire();
    try {
      LockProvider provider = open.call();
      return watchdog.watch(
          "a new provider's first read",
          Watchdog.CLIENT_LIMIT,
          () -> Providers.connected(provider));
    } finally {
      connecting.release();
    }
  }

  private static void close(LockProvider provider) throws Exception {
    new Watchdog()
        .supervise("close()", Watchdog.CALL_LIMIT, Executors.callable((Runnable) provider::close));
  }

  private List<Verdict> judgeAll(List<Check> checks) throws Exception {
    Watchdog watchdog = new Watchdog();
    while (shared.size() < 2) {
      shared.add(
          watchdog.supervise(
              "connecting", Watchdog.CLIENT_LIMIT, () -> connect(watchdog, subject::newProvider)));
    }

    Map<Check, Future<Verdict>> running = new HashMap<>();
    for (Check check : checks) {
      if (check.pace() == Pace.ALONE) {
        running.put(check, CompletableFuture.completedFuture(judge(check)));
      }
    }
    for (Check check : checks) {
      if (check.pace() == Pace.EARLY || check.pace() == Pace.THROUGHOUT) {
        running.put(check, threads.submit(() -> judge(check)));
      }
    }
    for (Check check : checks) {
      if (check.pace() == Pace.EARLY) {
        Trial.result(requireNonNull(running.get(check)));
      }
    }
    for (Check check : checks) {
      running.computeIfAbsent(check, late -> threads.submit(() -> judgeInTurn(late)));
    }
    List<Verdict> verdicts = new ArrayList<>();
    for (Check check : checks) {
      verdicts.add(Trial.result(requireNonNull(running.get(check))));
    }
    return verdicts;
  }

  private Verdict judgeInTurn(Check check) throws InterruptedException {
    if (check.pace() != Pace.BUSY) {
      return judge(check);
    }
    busy.acquire();
    try {
      return judge(check);
    } finally {
      busy.release();
    }
  }

  private Verdict judge(Check check) throws InterruptedException {
    String retried = "";
    int suspects = 0;
    for (int trials = 1; ; trials++) {
      Trial trial = new Trial(this, shared.get(0), shared.get(1), trials - 1);
      try {
        perform(check, trial);
        return new Verdict(check, Status.PASSED, retried, null);
      } catch (Inconclusive unclear) {
        suspects += unclear.suspect ? 1 : 0;
        if (suspects == MOST_SUSPECT_TRIALS) {
          String detail = "in " + suspects + " trials, " + unclear.getMessage();
          return new Verdict(check, Status.FAILED, detail, unclear);
        }
        if (trials == MOST_TRIALS) {
          String detail = "after " + trials + " trials, " + unclear.getMessage();
          return new Verdict(check, Status.NOT_CHECKED, detail, null);
        }
        retried = "it took " + (trials + 1) + " trials, because " + unclear.getMessage();
      } catch (NotChecked absent) {
        return new Verdict(check, absent.status, String.valueOf(absent.getMessage()), null);
      } catch (Violation seen) {
        String detail = seen.getMessage() + trial.log.transcript(seen.key);
        return new Verdict(check, Status.FAILED, detail, seen);
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        return new Verdict(check, Status.FAILED, "the case ended with " + e, e);
      }
    }
  }

  /** Another trial is granted only if nothing in this one is certainly wrong. */
  private void perform(Check check, Trial trial) throws Exception {
    Inconclusive unclear = null;
    try {
      runAndEnd(check, trial);
    } catch (StoreException e) {
      unclear = Inconclusive.suspect("a call failed on a slow store: " + e);
    } catch (Inconclusive e) {
      unclear = e;
    }
    Optional<Call> failure = trial.unexplainedFailure();
    if (failure.isPresent()) {
      Violation violation = failure.get().violation("although the store was up and prompt");
      violation.initCause((Throwable) failure.get().answer());
      throw violation;
    }
    if (unclear != null) {
      trial.requireOrderOnEveryKey();
      throw unclear;
    }
  }

  private void runAndEnd(Check check, Trial trial) throws Exception {
    Callable<Boolean> body =
        () -> {
          check.body().run(trial);
          return true;
        };
    try {
      trial.watchdog.supervise("the case", TRIAL_LIMIT.plus(subject.purgeTime()), body);
    } finally {
      // A hang here must not hide the verdict. Rule 5.5 is the one to report it.
      Trial.closeQuietly(
          () ->
              new Watchdog()
                  .supervise("cleaning up", Watchdog.CLIENT_LIMIT, Executors.callable(trial::end)));
    }
  }
}
