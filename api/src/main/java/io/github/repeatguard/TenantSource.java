package io.github.repeatguard;

import org.jspecify.annotations.Nullable;

/**
 * Says whose data this thread is working on, so that one tenant's key never stands for another's.
 */
@FunctionalInterface
public interface TenantSource {
  /** Returns the tenant's name, or null if there is none. */
  @Nullable String current();
}
