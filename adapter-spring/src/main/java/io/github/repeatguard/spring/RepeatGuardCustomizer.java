package io.github.repeatguard.spring;

import io.github.repeatguard.RepeatGuard;

/** A bean that adjusts the starter's guard where properties cannot, such as its policy. */
@FunctionalInterface
public interface RepeatGuardCustomizer {
  /** Changes a builder that already has the store, the properties and the listeners. */
  void customize(RepeatGuard.Builder builder);
}
