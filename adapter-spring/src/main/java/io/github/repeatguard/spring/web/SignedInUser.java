package io.github.repeatguard.spring.web;

import io.github.repeatguard.internal.method.Caller;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** A user of Spring Security's who is signed in with no HTTP request: on a WebSocket, say. */
record SignedInUser(String name) implements Origin {
  static boolean hasSecurity(@Nullable ClassLoader loader) {
    return ClassUtils.isPresent(
        "org.springframework.security.core.context.SecurityContextHolder", loader);
  }

  static Callers callers(@Nullable ClassLoader loader) {
    return hasSecurity(loader) ? Security::onThisThread : () -> null;
  }

  @Override
  public Caller caller() {
    return new Caller("user:" + name, "user:" + name);
  }

  /** Is loaded only where Spring Security is. */
  static final class Security {
    private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

    private Security() {}

    static @Nullable SignedInUser onThisThread() {
      return of(SecurityContextHolder.getContext());
    }

    static @Nullable SignedInUser of(SecurityContext context) {
      Authentication user = context.getAuthentication();
      return user != null && TRUST.isAuthenticated(user) && StringUtils.hasText(user.getName())
          ? new SignedInUser(user.getName())
          : null;
    }
  }
}
