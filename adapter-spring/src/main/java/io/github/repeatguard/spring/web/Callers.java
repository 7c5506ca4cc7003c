package io.github.repeatguard.spring.web;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Says whom the call on this thread serves, in the way that suits the kind of application. */
@FunctionalInterface
public interface Callers {
  /** Returns the application's callers. */
  static Callers of(ConfigurableBeanFactory beans) {
    return beans
        .getBeanProvider(Callers.class)
        .getIfAvailable(() -> SignedInUser.callers(beans.getBeanClassLoader()));
  }

  /** Returns null for work that is nobody's, such as a message's. */
  @Nullable Origin current();

  /** Throws if the method needs to know its caller, and that cannot be known. */
  default void check(Method method) {}
}
