package io.github.repeatguard.chaos;

import java.util.stream.Stream;

/**
 * What callers went through.
 *
 * @param requests requests that got an answer, each counted once however often it was retried
 * @param storeErrors calls that threw {@code StoreException}
 * @param slowestCall the longest single call of the guard, in milliseconds
 * @param longestWait the longest time from a request to its answer, with retries, in milliseconds
 */
record Tally(long requests, long storeErrors, long slowestCall, long longestWait) {
  static final Tally NONE = new Tally(0, 0, 0, 0);

  static Tally parse(String line) {
    long[] figures = Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray();
    return new Tally(figures[0], figures[1], figures[2], figures[3]);
  }

  Tally plus(Tally other) {
    return new Tally(
        requests + other.requests,
        storeErrors + other.storeErrors,
        Math.max(slowestCall, other.slowestCall),
        Math.max(longestWait, other.longestWait));
  }

  @Override
  public String toString() {
    return requests + " " + storeErrors + " " + slowestCall + " " + longestWait;
  }
}
