package io.github.repeatguard.spring.advice;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spring.tenant.Tenants;
import io.github.repeatguard.spring.web.Origin;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whom a call serves. The guard moves a Mono's work off the thread that knew this, so it hands it
 * on to guarded methods further in: in the work's context, and on the thread where the work starts.
 */
record Served(@Nullable Origin origin, @Nullable String tenant) {
  static final Served NOBODY = new Served(null, null);

  private static final ThreadLocal<@Nullable Served> STARTING = new ThreadLocal<>();

  /** Returns whom the work that is starting on this thread serves. */
  static Served onThread() {
    return requireNonNullElse(STARTING.get(), NOBODY);
  }

  /** Starts work on this thread. */
  <T> T during(Supplier<T> start) {
    Served outer = STARTING.get();
    STARTING.set(this);
    try {
      return Tenants.within(tenant, start);
    } finally {
      STARTING.set(outer);
    }
  }

  /** Takes from the other what this one lacks. */
  Served or(Served other) {
    return new Served(
        origin != null ? origin : other.origin, tenant != null ? tenant : other.tenant);
  }
}
