package io.github.repeatguard.tck;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** The calls of one trial, by key. Many threads may add to it at once. */
final class CallLog {
  private static final int CALLS_SHOWN = 12;

  /** Ends a guard's loop that waits for a write which the provider never makes. */
  private static final int MOST_CALLS = 20_000;

  /** The search for an order goes one stack frame deeper for each call. */
  private static final int MOST_SEARCHED = 1000;

  private static final class OfKey {
    final Queue<Call> ended = new ConcurrentLinkedQueue<>();
    final AtomicInteger begun = new AtomicInteger();
  }

  private final Map<String, OfKey> keys = new ConcurrentHashMap<>();
  private final Set<Call> lostReplies = ConcurrentHashMap.newKeySet();
  private final Duration expirySlack;
  private final long origin = Time.now();

  CallLog(Duration expirySlack) {
    this.expirySlack = expirySlack;
  }

  void begin(String key) {
    if (of(key).begun.incrementAndGet() > MOST_CALLS) {
      throw new Violation(key, "after " + MOST_CALLS + " calls the case is getting nowhere");
    }
  }

  void add(Call call) {
    of(call.request().key()).ended.add(call);
  }

  /** Notes that the proxy was set to drop a reply of this call, which may then be sent again. */
  void lostReply(Call call) {
    lostReplies.add(call);
  }

  /** Frees the memory of a key that has been judged. */
  void forget(String key) {
    keys.remove(key);
  }

  Set<String> keys() {
    return keys.keySet();
  }

  List<Call> on(String key) {
    OfKey calls = keys.get(key);
    return calls == null
        ? List.of()
        : calls.ended.stream().sorted(Comparator.comparingLong(Call::start)).toList();
  }

  /**
   * Throws unless the calls on a key have an order that fits the contract. If one of them threw or
   * is still on its way, nobody knows what it did, and the key is not judged.
   */
  void requireOrder(String key) {
    List<Call> calls = on(key);
    if (calls.size() != of(key).begun.get()
        || calls.size() > MOST_SEARCHED
        || calls.stream().anyMatch(Call::threw)) {
      return;
    }
    List<Call> unexplained = History.unexplained(calls, expirySlack, lostReplies);
    if (!unexplained.isEmpty()) {
      throw new Violation(
          "no order of the %s calls on %s fits the contract; every order fails among these:%s"
              .formatted(calls.size(), key, lines(unexplained)));
    }
  }

  /** Returns the first and the latest calls on a key, a line for each. */
  String transcript(String key) {
    List<Call> shown = new ArrayList<>(on(key));
    int all = shown.size();
    if (all > CALLS_SHOWN) {
      shown.subList(2, all - CALLS_SHOWN + 2).clear();
    }
    return all == 0
        ? ""
        : "\n%s of the %s calls on the key %s:%s".formatted(shown.size(), all, key, lines(shown));
  }

  private String lines(List<Call> shown) {
    return shown.stream()
        .map(
            call ->
                "\n  %.3f to %.3f ms: %s"
                    .formatted((call.start() - origin) / 1e6, (call.end() - origin) / 1e6, call))
        .collect(joining());
  }

  private OfKey of(String key) {
    return keys.computeIfAbsent(key, absent -> new OfKey());
  }
}
