package io.github.repeatguard.spring;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.method.Caller;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Says who is calling on this thread, in the way that suits the kind of application. */
@FunctionalInterface
public interface Callers {
  /** Returns null for work that is nobody's, such as a message's. */
  @Nullable Caller current();

  /** Throws if the method needs to know its caller, and that cannot be known. */
  default void check(Method method) {}

  /** Without a servlet request, a user may still be signed in: on a WebSocket, say. */
  static Callers signedIn(@Nullable ClassLoader loader) {
    return ClassUtils.isPresent(
            "org.springframework.security.core.context.SecurityContextHolder", loader)
        ? new SignedIn()
        : () -> null;
  }

  final class SignedIn implements Callers {
    private final AuthenticationTrustResolver trust = new AuthenticationTrustResolverImpl();

    @Override
    public @Nullable Caller current() {
      Authentication user = SecurityContextHolder.getContext().getAuthentication();
      if (user == null || !trust.isAuthenticated(user) || !StringUtils.hasText(user.getName())) {
        return null;
      }
      String id = "user:" + user.getName();
      return new Caller(id, id);
    }
  }

  /** WebFlux binds no request to a thread, so all its users would look like one. */
  final class Reactive implements Callers {
    @Override
    public @Nullable Caller current() {
      return null;
    }

    @Override
    public void check(Method method) {
      RepeatGuarded guarded =
          AnnotatedElementUtils.findMergedAnnotation(method, RepeatGuarded.class);
      if (guarded == null
          || guarded.replay()
          || (guarded.perCaller() && guarded.keyStrategy().length == 0)) {
        throw new IllegalArgumentException(
            "@RepeatGuarded on "
                + ClassUtils.getQualifiedMethodName(method)
                + ": under WebFlux the caller is unknown, so users would share keys and results."
                + " Pass the user as an argument and set perCaller = false, without replay");
      }
    }
  }
}
