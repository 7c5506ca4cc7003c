package io.github.repeatguard.spring;

import io.github.repeatguard.webflux.RepeatGuardWebFilter;

/**
 * A bean that adjusts the starter's WebFlux filter where properties cannot, such as its windows.
 */
@FunctionalInterface
public interface RepeatGuardWebFilterCustomizer {
  /** Changes a builder that already has the properties. */
  void customize(RepeatGuardWebFilter.Builder builder);
}
