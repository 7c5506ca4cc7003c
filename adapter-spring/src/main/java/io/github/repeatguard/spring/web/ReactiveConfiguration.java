package io.github.repeatguard.spring.web;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.spring.ReactiveRequestCaller;
import io.github.repeatguard.spring.RepeatGuardFilterCustomizer;
import io.github.repeatguard.spring.RepeatGuardProperties;
import io.github.repeatguard.spring.RepeatGuardWebFilterCustomizer;
import io.github.repeatguard.spring.RequestCaller;
import io.github.repeatguard.spring.transaction.CommitWatch;
import io.github.repeatguard.webflux.RepeatGuardWebFilter;
import io.github.repeatguard.webflux.internal.admission.Answers;
import io.github.repeatguard.webflux.internal.exchange.RecordingResponse;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Callers, refusals and the filter, for an application on WebFlux. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class ReactiveConfiguration {
  /** WebFlux sorts its filters by the order that each gives itself. */
  record OrderedFilter(WebFilter delegate, int order) implements WebFilter, Ordered {
    @Override
    public int getOrder() {
      return order;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      return delegate.filter(exchange, chain);
    }
  }

  @Bean
  ReactiveCallers repeatGuardReactiveCallers(
      ApplicationContext context,
      ObjectProvider<ReactiveRequestCaller> custom,
      RepeatGuardProperties properties) {
    requireCounterpart(context, RequestCaller.class, ReactiveRequestCaller.class);
    return new ReactiveCallers(
        SignedInUser.hasSecurity(context.getClassLoader()),
        custom.getIfAvailable(),
        Sender.headerNames(properties.identityHeaders()));
  }

  /** Puts the exchange into the subscriber's context last of all, when it has its principal. */
  @Bean
  OrderedFilter repeatGuardExchangeFilter() {
    return new OrderedFilter(new ServerWebExchangeContextFilter(), Ordered.LOWEST_PRECEDENCE);
  }

  @Bean
  ReactiveHandlers repeatGuardReactiveHandlers(ApplicationContext context) {
    return new ReactiveHandlers(context, refusals(context));
  }

  @Bean
  @Conditional(WebConfiguration.FilterEnabled.class)
  OrderedFilter repeatGuardFilter(
      ApplicationContext context,
      RepeatGuard guard,
      RepeatGuardProperties properties,
      ObjectProvider<ServerCodecConfigurer> codecs,
      ObjectProvider<ReactiveRequestCaller> caller,
      ObjectProvider<RepeatGuardWebFilterCustomizer> customizers) {
    if (!properties.filter().formTokenPaths().isEmpty()) {
      throw new IllegalStateException(
          "repeatguard.filter.form-token-paths is set, but the WebFlux filter has no form tokens."
              + " Remove it. repeatguard.filter.require-key-paths demands an Idempotency-Key instead.");
    }
    requireCounterpart(
        context, RepeatGuardFilterCustomizer.class, RepeatGuardWebFilterCustomizer.class);
    RepeatGuardWebFilter.RefusalHandler refusals = refusals(context);
    WebFluxRoutes routes = new WebFluxRoutes(context);
    RepeatGuardWebFilter.Builder builder =
        WebConfiguration.configured(RepeatGuardWebFilter.builder(guard), properties)
            .skipDigestWhen(routes::isLeftToAnnotation)
            .onRefusal(
                (problem, exchange) ->
                    routes
                        .allowOrigin(exchange)
                        .flatMap(allowed -> refusals.refuse(problem, allowed)));
    codecs.ifUnique(builder::codecs);
    caller.ifAvailable(custom -> builder.caller(custom::nameOf));
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    WebFilter filter = builder.build();
    // Last of all, so that it is behind whatever signs the user in, not only Spring Security.
    return new OrderedFilter(
        (exchange, chain) -> filter.filter(exchange, passed -> watchingCommits(passed, chain)),
        requireNonNullElse(properties.filter().order(), Ordered.LOWEST_PRECEDENCE));
  }

  private static Mono<Void> watchingCommits(ServerWebExchange exchange, WebFilterChain chain) {
    RequestClaim claim = RecordingResponse.claimOf(exchange);
    return claim == null || !claim.countsTransactions()
        ? chain.filter(exchange)
        : chain
            .filter(exchange)
            .contextWrite(
                new CommitWatch(claim::countsTransactions, claim::announceCommitAsync)::addTo);
  }

  private static RepeatGuardWebFilter.RefusalHandler refusals(ApplicationContext context) {
    return context
        .getBeanProvider(RepeatGuardWebFilter.RefusalHandler.class)
        .getIfAvailable(() -> Answers::send);
  }

  private static void requireCounterpart(
      ApplicationContext context, Class<?> ofServlets, Class<?> ofWebFlux) {
    String[] ignored = context.getBeanNamesForType(ofServlets, true, false);
    if (ignored.length > 0 && context.getBeanNamesForType(ofWebFlux, true, false).length == 0) {
      throw new IllegalStateException(
          "The %s bean \"%s\" is for servlets, and this application runs on WebFlux. Declare a %s."
              .formatted(ofServlets.getSimpleName(), ignored[0], ofWebFlux.getSimpleName()));
    }
  }
}
