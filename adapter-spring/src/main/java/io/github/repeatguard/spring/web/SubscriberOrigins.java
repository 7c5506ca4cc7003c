package io.github.repeatguard.spring.web;

import org.jspecify.annotations.Nullable;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import reactor.core.publisher.Mono;

/** Reads whom a subscriber serves from its context, in any kind of application. */
public final class SubscriberOrigins {
  private SubscriberOrigins() {}

  /** Returns the WebFlux request, or else the reactive security context's user, or else nothing. */
  public static Mono<Origin> of(Callers callers, @Nullable ClassLoader loader) {
    return callers instanceof ReactiveCallers webFlux
        ? webFlux.ofSubscriber()
        : signedIn(SignedInUser.hasSecurity(loader)).cast(Origin.class);
  }

  static Mono<SignedInUser> signedIn(boolean hasSecurity) {
    return hasSecurity ? Security.signedIn() : Mono.empty();
  }

  /** Is loaded only where Spring Security is. */
  private static final class Security {
    static Mono<SignedInUser> signedIn() {
      return ReactiveSecurityContextHolder.getContext().mapNotNull(SignedInUser.Security::of);
    }
  }
}
