package io.github.repeatguard.http.internal.response;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Policy;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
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

  private record Decision(Verdict verdict, @Nullable StoredResponse response) {}

  private final Claim<StoredResponse> claim;
  private final Policy policy;
  private final AtomicBoolean settled = new AtomicBoolean();
  private final AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
  private volatile boolean released;
  private volatile boolean done;

  public RequestClaim(Claim<StoredResponse> claim, Policy policy) {
    this.claim = claim;
    this.policy = policy;
  }

  /** Notes that the handler threw, whatever answers the exception. The first one counts. */
  public void threw(Throwable failure) {
    thrown.compareAndSet(null, ProblemReport.unwrapped(failure));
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
    if (decision.verdict != Verdict.DONE) {
      claim.close();
    } else if (decision.response == null) {
      claim.complete();
    } else {
      claim.complete(decision.response);
    }
  }

  private Decision decide(Ending ending) {
    Decision decision;
    try {
      Verdict verdict = judge(ending);
      decision =
          new Decision(
              verdict, verdict == Verdict.DONE && thrown.get() == null ? ending.stored() : null);
    } catch (Throwable e) {
      LOG.log(Level.WARNING, "Could not judge a response, so its request counts as done", e);
      decision = new Decision(Verdict.DONE, null);
    }
    done = decision.verdict == Verdict.DONE;
    return decision;
  }

  private Verdict judge(Ending ending) {
    if (released) {
      return Verdict.REFUSED;
    }
    int status = ending.status();
    Throwable failure = thrown.get();
    // The refusal of a guarded method further in is not a failure of this request's work.
    if (failure != null
        && ProblemReport.of(failure) == null
        && policy.keepOnFailure().test(failure)) {
      return Verdict.DONE;
    } else if (status >= 400 && status < 500) {
      return Verdict.REFUSED;
    } else if (status >= 500 || failure != null) {
      return Verdict.FAILED;
    }
    return ending.passes() ? Verdict.DONE : Verdict.REFUSED;
  }
}
