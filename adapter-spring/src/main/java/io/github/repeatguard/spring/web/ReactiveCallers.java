package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spring.ReactiveRequestCaller;
import io.github.repeatguard.webflux.internal.admission.Admission;
import io.github.repeatguard.webflux.internal.admission.Senders;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Takes the caller from a subscriber's context, as the WebFlux filter does. WebFlux binds no
 * request to a thread, so a method that is merely called has none.
 */
public final class ReactiveCallers implements Callers {
  private final boolean hasSecurity;
  private final @Nullable ReactiveRequestCaller custom;
  private final Set<String> identityHeaders;

  ReactiveCallers(
      boolean hasSecurity, @Nullable ReactiveRequestCaller custom, Set<String> identityHeaders) {
    this.hasSecurity = hasSecurity;
    this.custom = custom;
    this.identityHeaders = identityHeaders;
  }

  /** Returns the request or the signed-in user that the subscriber serves, or else nothing. */
  Mono<Origin> ofSubscriber() {
    Mono<SignedInUser> user = SubscriberOrigins.signedIn(hasSecurity);
    return Mono.deferContextual(
        context ->
            ServerWebExchangeContextFilter.getExchange(context)
                .map(exchange -> of(exchange, user.map(SignedInUser::name)))
                .orElseGet(() -> user.cast(Origin.class)));
  }

  private Mono<Origin> of(ServerWebExchange exchange, Mono<String> signedIn) {
    Senders ofFilter = Admission.sendersOf(exchange);
    Set<String> headers = new HashSet<>(identityHeaders);
    headers.addAll(ofFilter.identityHeaders());
    Mono<String> name =
        (custom == null ? Mono.<String>empty() : custom.nameOf(exchange))
            .filter(StringUtils::hasText)
            .switchIfEmpty(Mono.defer(() -> ofFilter.naming().apply(exchange)));
    Object handler = exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE);
    return new Senders(unused -> name, headers)
        .of(exchange, Senders.headOf(exchange.getRequest()), signedIn)
        .map(sender -> new RequestOrigin(sender, handler));
  }

  @Override
  public @Nullable Origin current() {
    return null;
  }

  @Override
  public void check(Method method) {
    RepeatGuarded guarded = AnnotatedElementUtils.findMergedAnnotation(method, RepeatGuarded.class);
    if (guarded == null
        || guarded.replay()
        || (guarded.perCaller() && guarded.keyStrategy().length == 0)) {
      throw new IllegalArgumentException(
          "@RepeatGuarded on "
              + ClassUtils.getQualifiedMethodName(method)
              + ": under WebFlux only a Mono or a suspending function knows its caller, so users"
              + " would share keys and results. Return a Mono, or pass the user as an argument"
              + " and set perCaller = false, without replay");
    }
  }
}
