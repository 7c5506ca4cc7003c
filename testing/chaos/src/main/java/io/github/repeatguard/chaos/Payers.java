package io.github.repeatguard.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.repeatguard.chaos.Cashier.Reply;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The clients of the payment service. Each payment is requested several times at once, and each
 * request is retried until it gets a receipt. All state is guarded by this object.
 */
final class Payers {
  private static final int COPIES = 4;
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(50);

  /** One try of a request. The times are from {@link System#nanoTime}. */
  record Request(int number, long firstSent, long sent) {
    int payment() {
      return number / COPIES;
    }
  }

  private record Retry(Request request, long due) {}

  private final Queue<Retry> retries = new ArrayDeque<>();
  private final Map<Integer, Set<String>> receipts = new HashMap<>();
  private final Set<String> surprises = new TreeSet<>();
  private Tally tally = Tally.NONE;
  private int allowed;
  private int begun;
  private int commitAnswersDropped;

  /** Lets so many more requests begin. */
  synchronized void allow(int requests) {
    allowed += requests;
    notifyAll();
  }

  /** Returns the request to send now, if there is one. With {@code wait}, it tries briefly. */
  synchronized @Nullable Request next(boolean wait) throws InterruptedException {
    long now = System.nanoTime();
    Retry retry = retries.peek();
    if (retry != null && now - retry.due() >= 0) {
      retries.remove();
      return new Request(retry.request().number(), retry.request().firstSent(), now);
    } else if (begun < allowed) {
      notifyAll();
      return new Request(begun++, now, now);
    } else if (wait) {
      NANOSECONDS.timedWait(this, RETRY_NANOS);
    }
    return null;
  }

  synchronized void answered(Request request, Reply reply, String detail) {
    long now = System.nanoTime();
    tally =
        tally.plus(
            new Tally(
                reply == Reply.RECEIPT ? 1 : 0,
                reply == Reply.STORE_ERROR ? 1 : 0,
                NANOSECONDS.toMillis(now - request.sent()),
                NANOSECONDS.toMillis(now - request.firstSent())));
    switch (reply) {
      case RECEIPT -> receipts.computeIfAbsent(request.payment(), p -> new HashSet<>()).add(detail);
      case COMMIT_ANSWER_DROPPED -> commitAnswersDropped++;
      case UNEXPECTED -> surprises.add(detail);
      case IN_PROGRESS, STORE_ERROR -> {}
    }
    if (reply != Reply.RECEIPT) {
      retry(request);
    }
  }

  synchronized void retry(Request request) {
    retries.add(new Retry(request, System.nanoTime() + RETRY_NANOS));
  }

  /** Waits until no more than so many of the allowed requests are still to begin. */
  synchronized void awaitLeft(int requests) throws InterruptedException {
    long deadline = System.nanoTime() + Patience.LIMIT.toNanos();
    while (allowed - begun > requests) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new IllegalStateException("Requests are stuck in retries: " + surprises);
      }
      NANOSECONDS.timedWait(this, left);
    }
  }

  synchronized boolean allHaveReceipts() {
    return tally.requests() == allowed;
  }

  synchronized int commitAnswersDropped() {
    return commitAnswersDropped;
  }

  synchronized Tally tally() {
    return tally;
  }

  /** Returns the distinct receipts that were given for each payment. */
  synchronized Map<Integer, Set<String>> receipts() {
    return Map.copyOf(receipts);
  }

  /** Returns the answers that a client should never get. */
  synchronized Set<String> surprises() {
    return Set.copyOf(surprises);
  }
}
