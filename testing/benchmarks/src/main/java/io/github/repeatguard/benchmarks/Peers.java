package io.github.repeatguard.benchmarks;

import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;

/** The calls that a peer's user writes, whatever the store. */
final class Peers {
  private Peers() {}

  /** Uses the provider itself, which is ShedLock's shortest path. */
  static Contender.Guard shedLock(LockProvider provider) {
    return (request, action) -> {
      Optional<SimpleLock> lock =
          provider.lock(
              new LockConfiguration(
                  ClockProvider.now(), request.lockName(), Contender.LEASE, Contender.WINDOW));
      if (lock.isPresent()) {
        try {
          action.run();
        } finally {
          lock.get().unlock();
        }
      }
    };
  }

  static Contender.Guard tryLock(Function<String, Lock> locks) {
    return (request, action) -> {
      Lock lock = locks.apply(request.lockName());
      if (lock.tryLock()) {
        try {
          action.run();
        } finally {
          lock.unlock();
        }
      }
    };
  }
}
