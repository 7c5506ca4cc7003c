package io.github.repeatguard.spring.web;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.Caller;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** The request or the signed-in user that a guarded call serves. */
public interface Origin {
  /**
   * Returns who is calling. Its owner holds the headers that name a tenant, and its id does not.
   */
  Caller caller();

  /** Returns the {@code Idempotency-Key}. A malformed one throws what is answered with 400. */
  default @Nullable String idempotencyKey() {
    return null;
  }

  /** Returns the key for the {@code Idempotency-Key}, which must be there, as a filter makes it. */
  default Key idempotentKey(String operation, Object... content) {
    throw new IllegalStateException("Only a request has an Idempotency-Key");
  }

  /** Returns a key as this caller's own, in this tenant. */
  default Key own(Key key) {
    return key.scopedBy(caller().id());
  }

  /** Returns whether the method is the one that the request is mapped to. */
  default boolean isHandledBy(Method method) {
    return false;
  }
}
