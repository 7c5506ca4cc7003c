package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.List;

/**
 * One library's way of guarding a request.
 *
 * @param hasWindow whether it also refuses a repeat that comes after the first call has ended
 * @param pools the same library on each pool that it may choose from, the default first
 */
record Contender(String name, Role role, boolean hasWindow, List<Pool> pools) {
  /** RepeatGuard's default, which every peer that takes a time limit is given too. */
  static final Duration LEASE = Duration.ofSeconds(30);

  static final String REPEATGUARD = "repeatguard";
  static final String SHEDLOCK = "shedlock";
  static final String SPRING = "spring-integration";
  static final String BARE = "bare";

  enum Role {
    OURS,
    PEER,
    FLOOR
  }

  /** Runs the action unless the request is a duplicate. */
  interface Guard {
    void tryRun(Request request, Runnable action) throws Exception;
  }

  record Pool(String name, Guard guard) {}

  static String nameOf(String provider) {
    return REPEATGUARD + "-" + provider;
  }

  static Contender ours(String provider, RepeatGuard guard) {
    Guard call = (request, action) -> guard.tryRun(request.key(), () -> action.run());
    boolean hasWindow = !guard.policy().contentWindow().isZero();
    return new Contender(
        nameOf(provider), Role.OURS, hasWindow, List.of(new Pool("default", call)));
  }

  static Contender shedLock(Variant variant, List<Pool> pools) {
    return new Contender(SHEDLOCK, Role.PEER, variant.hasWindow(), pools);
  }

  /** A peer that can only lock and unlock, and so does less than the others. */
  static Contender mutex(String name, List<Pool> pools) {
    return new Contender(name, Role.PEER, false, pools);
  }

  static Contender bare(Variant variant, List<Pool> pools) {
    return new Contender(BARE, Role.FLOOR, variant.hasWindow(), pools);
  }
}
