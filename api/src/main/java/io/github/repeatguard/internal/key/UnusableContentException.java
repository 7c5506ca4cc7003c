package io.github.repeatguard.internal.key;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Content that cannot be part of a key. It gathers its path while it unwinds, so content that is
 * fine pays nothing for paths or for finding cycles.
 */
final class UnusableContentException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private record Step(Object from, String name) {}

  private final transient Deque<Step> path = new ArrayDeque<>();

  /** Takes the rest of a sentence whose subject is the path. */
  UnusableContentException(String reason) {
    this(reason, null);
  }

  UnusableContentException(String reason, @Nullable Throwable cause) {
    super(reason, cause, false, false);
  }

  UnusableContentException under(Object container, String name) {
    path.addFirst(new Step(container, name));
    return this;
  }

  IllegalArgumentException explain(String root) {
    StringBuilder where = new StringBuilder(root);
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    @Nullable String reason = getMessage();
    for (Step step : path) {
      if (!seen.add(step.from())) {
        reason = "closes a cycle; mark the reference back with @KeyIgnore";
        break;
      }
      where.append(step.name());
    }
    return new IllegalArgumentException("Cannot make a key: " + where + " " + reason, getCause());
  }
}
