package io.github.repeatguard.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * A bean that says whose request this is, where the principal does not: behind a gateway, or with
 * tenants whose user names overlap. The annotation and the filter both ask it.
 */
@FunctionalInterface
public interface RequestCaller {
  /**
   * Returns a name that no other caller has and that a client cannot forge, since results are
   * replayed by it. Null or a blank leaves it to the principal.
   */
  @Nullable String nameOf(HttpServletRequest request);
}
