package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Key;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** A checkout, with an order id as scattered as a random UUID. */
record Request(String user, String order) {
  /** Returns a starting point from which {@link #number} meets no earlier request. */
  static long freshSeries() {
    return ThreadLocalRandom.current().nextLong();
  }

  static Request number(long n) {
    // Multiplying by an odd number is one-to-one.
    UUID order = new UUID(n * 0x9e3779b97f4a7c15L, n * 0xbf58476d1ce4e5b9L);
    return new Request("user-" + (n & 0xffff), order.toString());
  }

  static List<Request> from(long first, int count) {
    return LongStream.range(0, count).mapToObj(i -> number(first + i)).toList();
  }

  Key key() {
    return Key.of("checkout", user, order);
  }

  /** Returns the name that the user of a plain lock would build. Nothing is hashed. */
  String lockName() {
    return "checkout:" + user + ":" + order;
  }
}
