package io.github.repeatguard.tck;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.Check.Pace;
import io.github.repeatguard.tck.Verdict.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One run of the TCK: it overlaps the cases, and tries again those that a busy machine spoiled. */
final class Session {
  private static final int MOST_TRIALS = 6;
  private static final int MOST_SUSPECT_TRIALS = 3;
  private static final Duration TRIAL_LIMIT = Duration.ofMinutes(5);
  private static final Duration SLOW_CALL = Duration.ofSeconds(1);

  final LockProviderTck subject;
  final ExecutorService threads = Executors.newCachedThreadPool(Session::daemon);
  final Crew crew;
  private final Semaphore busy = new Semaphore(2, true);
  private final Semaphore connecting = new Semaphore(2, true);
  private final AtomicLong lastSlowCall = new AtomicLong(-1);

  /** The two clients that most cases share. Filled before any case starts. */
  private final List<LockProvider> shared = new ArrayList<>();

  private Session(LockProviderTck subject) {
    this.subject = subject;
    this.crew = new Crew(subject, threads);
  }

  /**
   * Runs the cases of some rules.
   *
   * @throws StoreException if the store cannot be reached at all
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
      session.crew.close();
      session.shared.forEach(Trial::closeQuietly);
    }
  }

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "repeatguard-tck");
    thread.setDaemon(true);
    return thread;
  }

  /** Opens a provider and waits for its first answer. Clients are costly, so few start at once. */
  LockProvider connect(Callable<LockProvider> open) throws Exception {
    connecting.acquire();
    try {
      return Providers.connected(open.call());
    } finally {
      connecting.release();
    }
  }

  void noteSpeed(Call call) {
    if (call.end() - call.start() > SLOW_CALL.toNanos()) {
      lastSlowCall.accumulateAndGet(call.end(), Math::max);
    }
  }

  boolean wasSlowSince(long moment) {
    return lastSlowCall.get() >= moment;
  }

  private List<Verdict> judgeAll(List<Check> checks) throws Exception {
    shared.add(connect(subject::newProvider));
    shared.add(connect(subject::newProvider));
    Map<Check, Future<Verdict>> running = new HashMap<>();
    for (Check check : checks) {
      if (check.pace() == Pace.EARLY) {
        running.put(check, threads.submit(() -> judge(check)));
      }
    }
    for (Future<Verdict> early : running.values()) {
      Trial.result(early);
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
      } catch (TimeoutException e) {
        String detail = "a call had not returned after " + TRIAL_LIMIT.toMinutes() + " minutes";
        return new Verdict(check, Status.FAILED, detail, null);
      } catch (ExecutionException e) {
        Throwable thrown = requireNonNullElse(e.getCause(), e);
        Inconclusive doubt = doubt(check, trial, thrown);
        if (doubt == null) {
          return verdict(check, trial, thrown);
        }
        suspects += doubt.suspect ? 1 : 0;
        if (suspects == MOST_SUSPECT_TRIALS) {
          String detail = "in " + suspects + " trials, " + doubt.getMessage();
          return new Verdict(check, Status.FAILED, detail, thrown);
        }
        if (trials == MOST_TRIALS) {
          String detail = "after " + trials + " trials, " + doubt.getMessage();
          return new Verdict(check, Status.NOT_CHECKED, detail, null);
        }
        retried = "it took " + (trials + 1) + " trials, because " + doubt.getMessage();
      }
    }
  }

  /** A provider may hang in any call, {@code close} included, so the trial has its own thread. */
  private void perform(Check check, Trial trial)
      throws ExecutionException, TimeoutException, InterruptedException {
    Future<?> body =
        threads.submit(
            () -> {
              try {
                check.body().run(trial);
              } finally {
                trial.end();
              }
              return null;
            });
    try {
      body.get(TRIAL_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } finally {
      body.cancel(true);
    }
  }

  /**
   * A client that times out on a starved machine keeps the contract. One that fails while the store
   * is prompt does not, however rarely. A guard's calls are not timed, so they get the doubt.
   */
  private static @Nullable Inconclusive doubt(Check check, Trial trial, Throwable thrown) {
    if (thrown instanceof StoreException && (trial.storeWasSlow() || check.rule().isScenario())) {
      return Inconclusive.suspect("a call failed on a healthy store: " + thrown);
    }
    return thrown instanceof Inconclusive doubt ? doubt : null;
  }

  private static Verdict verdict(Check check, Trial trial, Throwable thrown) {
    if (thrown instanceof NotChecked absent) {
      return new Verdict(check, absent.status, String.valueOf(absent.getMessage()), null);
    }
    String detail =
        thrown instanceof Violation violation
            ? violation.getMessage() + trial.transcript(violation.key)
            : "while the store was healthy, the case ended with " + thrown;
    return new Verdict(check, Status.FAILED, detail, thrown);
  }
}
