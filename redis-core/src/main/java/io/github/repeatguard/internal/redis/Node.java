package io.github.repeatguard.internal.redis;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One server: its connections, and what is known about it. */
public final class Node {
  interface Question<T> {
    T askOn(Wire wire) throws IOException;
  }

  private static final long SUSPICION_NANOS = TimeUnit.SECONDS.toNanos(10);

  final String name;
  final Pool pool;
  final Replication replication = new Replication();

  /** Null before the first inspection, and after a failure, which may be a restart. */
  volatile @Nullable Assessment assessment;

  /** Run again after a failure, and after an error that may mean that the user has lost a right. */
  volatile Trial trial = Trial.NONE;

  /** Set once a server behind a sharding proxy has refused a script with several keys. */
  volatile boolean oneKeyPerScript;

  private volatile long suspectUntil = System.nanoTime();

  public Node(String name, Pool pool) {
    this.name = name;
    this.pool = pool;
  }

  /** Sends requests that change nothing, and returns their replies. */
  List<@Nullable Object> ask(List<Request> requests) throws IOException {
    return ask(wire -> wire.send(requests));
  }

  <T> T ask(Question<T> question) throws IOException {
    try {
      return askOnce(question);
    } catch (Wire.ClosedException diedInThePool) {
      return askOnce(question);
    }
  }

  void failed() {
    assessment = null;
    trial = Trial.NONE;
    suspectUntil = System.nanoTime() + SUSPICION_NANOS;
    pool.dropIdle();
  }

  boolean isSuspect(long now) {
    return suspectUntil - now > 0;
  }

  private <T> T askOnce(Question<T> question) throws IOException {
    Pool.Loan loan = null;
    boolean answered = false;
    try {
      loan = pool.borrow("");
      T answer = question.askOn(loan.wire());
      answered = true;
      return answer;
    } finally {
      if (loan != null) {
        loan.end(answered);
      }
      if (!answered) {
        failed();
      }
    }
  }
}
