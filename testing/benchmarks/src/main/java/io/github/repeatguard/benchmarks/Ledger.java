package io.github.repeatguard.benchmarks;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/** Counts how often the action of each request of one round ran. Thread-safe. */
final class Ledger {
  private static final int PAGE = 4096;

  // The high half of a slot counts runs, and the low half those that have not ended.
  private static final int RUN = 1 << 16;

  private final Map<Long, AtomicIntegerArray> pages = new ConcurrentHashMap<>();
  private final AtomicLong overlaps = new AtomicLong();
  private final AtomicLong reruns = new AtomicLong();
  private final AtomicLong requests = new AtomicLong();

  void enter(long request) {
    int before = page(request).getAndAdd((int) (request % PAGE), RUN + 1);
    (before == 0 ? requests : before % RUN == 0 ? reruns : overlaps).incrementAndGet();
  }

  void leave(long request) {
    page(request).decrementAndGet((int) (request % PAGE));
  }

  /** Counts a whole run of an empty action. */
  void pass(long request) {
    enter(request);
    leave(request);
  }

  /** Returns what went wrong, if at least {@code expected} requests should have run. */
  Optional<String> fault(long expected, boolean hasWindow) {
    if (overlaps.get() > 0) {
      return Optional.of("a key ran twice at a time");
    } else if (hasWindow && reruns.get() > 0) {
      return Optional.of("a key ran again within its window");
    } else if (requests.get() < expected) {
      return Optional.of("a key never ran");
    }
    return Optional.empty();
  }

  private AtomicIntegerArray page(long request) {
    return pages.computeIfAbsent(request / PAGE, page -> new AtomicIntegerArray(PAGE));
  }
}
