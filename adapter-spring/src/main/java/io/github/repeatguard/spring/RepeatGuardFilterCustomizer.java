package io.github.repeatguard.spring;

import io.github.repeatguard.servlet.RepeatGuardFilter;

/** A bean that adjusts the starter's filter where properties cannot, such as its windows. */
@FunctionalInterface
public interface RepeatGuardFilterCustomizer {
  /** Changes a builder that already has the properties. */
  void customize(RepeatGuardFilter.Builder builder);
}
