package io.github.repeatguard.http.internal.response;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Policy;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.run.ManagedClaim;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The claim of one request, with what a filter has learnt of its handler. It decides, once, how the
 * key is settled. It is thread-safe.
 */
public final class RequestClaim {
  private static final Logger LOG = System.getLogger(RequestClaim.class.getName());

  private enum Verdict {
    DONE,
    /** The application turned the request down on purpose, so it may be sent again. */
    REFUSED,
    /** The guard decides by its policy, and by whether a transaction has committed. */
    FAILED
  }

  /** How the response turned out. Its methods are called only if they matter. */
  public interface Ending {
    int status();

    /** Returns what the application's own test says of a status below 400. */
    boolean passes();

    /** Returns the response for repeats, or null if not all of it is at hand. */
    @Nullable StoredResponse stored();

    /** Returns an ending of which there is no response to judge or to store. */
    static Ending of(int status) {
      record Bare(int status) implements Ending {
        @Override
        public boolean passes() {
          return true;
        }

        @Override
        public @Nullable StoredResponse stored() {
          return null;
        }
      }
      return new Bare(status);
    }
  }

  private record Decision(
      Verdict verdict, @Nullable StoredResponse response, @Nullable Throwable failure) {}

  private final ManagedClaim<StoredResponse> claim;
  private final Policy policy;
  private final boolean followsTransactions;
  private final Map<Thread, Transactions.Watch> watches = new ConcurrentHashMap<>();
  private final Map<Thread, Span.Scope> scopes = new ConcurrentHashMap<>();
  private final AtomicBoolean settled = new AtomicBoolean();
  private final CompletableFuture<Void> recorded = new CompletableFuture<>();
  private final AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
  private volatile boolean released;
  private volatile boolean done;

  /**
   * Takes over a claim of the guard's.
   *
   * @param followsTransactions whether a failure after a commit leaves the key in doubt. That costs
   *     a write to the store, so it is for a key or a token, which a client sends again on purpose.
   */
  public RequestClaim(Claim<StoredResponse> claim, Policy policy, boolean followsTransactions) {
    this.claim = (ManagedClaim<StoredResponse>) claim;
    this.policy = policy;
    this.followsTransactions = followsTransactions;
  }

  public Span span() {
    return claim.span();
  }

  /** Counts the transactions and spans that begin on this thread as the handler's, from now on. */
  public void startWatching() {
    if (!span().equals(Span.NONE)) {
      scopes.computeIfAbsent(Thread.currentThread(), thread -> span().enter());
    }
    if (countsTransactions()) {
      watches.computeIfAbsent(Thread.currentThread(), thread -> claim.watchTransactions());
    }
  }

  /** Returns whether a transaction that begins now is the handler's, and must tell the store. */
  public boolean countsTransactions() {
    return followsTransactions && thrown.get() == null && !settled.get();
  }

  /** See {@link ManagedClaim#announceCommitAsync}. */
  public CompletionStage<Consumer<Transactions.End>> announceCommitAsync() {
    return claim.announceCommitAsync();
  }

  /** Ends what {@link #startWatching} began on this thread, if it did. */
  public void stopWatching() {
    stopWatchingTransactions();
    Span.Scope scope = scopes.remove(Thread.currentThread());
    if (scope != null) {
      scope.close();
    }
  }

  private void stopWatchingTransactions() {
    Transactions.Watch watch = watches.remove(Thread.currentThread());
    if (watch != null) {
      watch.close();
    }
  }

  /** Notes that the handler threw, whatever answers the exception. The first one counts. */
  public void threw(Throwable failure) {
    thrown.compareAndSet(null, ProblemReport.unwrapped(failure));
    // What answers the exception may commit too, such as a row in a log of errors.
    stopWatchingTransactions();
  }

  /**
   * Notes that the application refuses the request, whatever the status.
   *
   * @return false if it is too late, since the success is recorded
   */
  public boolean release() {
    released = true;
    return !done;
  }

  public boolean isSettled() {
    return settled.get();
  }

  /** Settles the key, unless that has been done. */
  public void settle(Ending ending) {
    if (settled.getAndSet(true)) {
      return;
    }
    Decision decision = decide(ending);
    if (decision.verdict == Verdict.REFUSED) {
      claim.refuse();
    } else if (decision.verdict == Verdict.FAILED) {
      claim.fail(decision.failure);
    } else if (decision.response == null) {
      claim.complete();
    } else {
      claim.complete(decision.response);
    }
  }

  /** Like {@link #settle}, and never blocks. Every call's future waits for the store. */
  public CompletableFuture<Void> settleAsync(Ending ending) {
    if (!settled.getAndSet(true)) {
      Decision decision = decide(ending);
      CompletionStage<?> written =
          switch (decision.verdict) {
            case REFUSED -> claim.refuseAsync();
            case FAILED -> claim.failAsync(decision.failure);
            case DONE ->
                decision.response == null
                    ? claim.completeAsync()
                    : claim.completeAsync(decision.response);
          };
      var unused = written.whenComplete((result, failure) -> recorded.complete(null));
    }
    return recorded;
  }

  private Decision decide(Ending ending) {
    Throwable failure = thrown.get();
    // The refusal of a guarded method further in is no exception for the policy to judge.
    Throwable judged = ProblemReport.of(failure) == null ? failure : null;
    Verdict verdict = Verdict.DONE;
    StoredResponse response = null;
    try {
      if (released) {
        verdict = Verdict.REFUSED;
      } else if (judged == null || !policy.keepOnFailure().test(judged)) {
        verdict = judge(ending, failure != null);
        response = verdict == Verdict.DONE ? ending.stored() : null;
      }
    } catch (Throwable e) {
      LOG.log(
          Level.WARNING,
          "Could not judge the response of " + claim.key().reference() + ", so it counts as done",
          e);
    }
    done = verdict == Verdict.DONE;
    return new Decision(verdict, response, judged);
  }

  private static Verdict judge(Ending ending, boolean threw) {
    int status = ending.status();
    if (status >= 400 && status < 500) {
      return Verdict.REFUSED;
    } else if (status >= 500 || threw) {
      return Verdict.FAILED;
    }
    return ending.passes() ? Verdict.DONE : Verdict.REFUSED;
  }
}
