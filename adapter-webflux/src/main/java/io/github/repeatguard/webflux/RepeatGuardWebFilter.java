package io.github.repeatguard.webflux;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.filter.FilterBuilder;
import io.github.repeatguard.http.internal.admission.Rules;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.internal.key.Sha256;
import io.github.repeatguard.webflux.internal.admission.Admission;
import io.github.repeatguard.webflux.internal.admission.Answers;
import io.github.repeatguard.webflux.internal.admission.Senders;
import io.github.repeatguard.webflux.internal.exchange.RecordingResponse;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Stops a repeated POST or PATCH from running its WebFlux handler twice, across all servers on one
 * store. It makes the same keys and stores the same responses as the servlet filter.
 *
 * <p>A request is known by its {@code Idempotency-Key} header, else by a digest of its method, host
 * name, path, query and body. A repeat gets the first response or a {@link Problem}. A status of
 * 400 or more, or an exception, frees the request for a retry. A client that hangs up does not
 * cancel its handler, which finishes so that the retry can get its response.
 *
 * <p>Put the filter after those that sign the user in and that add CORS headers. It blocks no event
 * loop, and is thread-safe.
 */
public final class RepeatGuardWebFilter implements WebFilter {
  /** Writes refusals in an application's own format. */
  @FunctionalInterface
  public interface RefusalHandler {
    /**
     * Answers the request. The status is already set, and so are {@code Retry-After} and {@link
     * Problem#REFERENCE_HEADER} where they apply.
     */
    Mono<Void> refuse(Problem problem, ServerWebExchange exchange);
  }

  private final Admission admission;

  /** Creates a filter with every default. It borrows {@code guard}, and so never closes it. */
  public RepeatGuardWebFilter(RepeatGuard guard) {
    this(builder(guard));
  }

  private RepeatGuardWebFilter(Builder builder) {
    this.admission = builder.admission();
  }

  /** Returns a builder of a filter that borrows {@code guard}. */
  public static Builder builder(RepeatGuard guard) {
    return new Builder(guard);
  }

  /**
   * Makes this request count as refused whatever its status, so that it may be sent again: for a
   * validation error that is sent as 200. It does nothing to a request that is not guarded.
   *
   * @throws IllegalStateException if the response is complete and its success recorded
   */
  public static void release(ServerWebExchange exchange) {
    RequestClaim claim = RecordingResponse.claimOf(exchange);
    if (claim != null && !claim.release()) {
      throw new IllegalStateException(
          "The response is complete and its success recorded. Call RepeatGuardWebFilter.release"
              + " before the end of the body.");
    }
  }

  /**
   * Tells the filter that the handler failed, where something behind the filter answers the error.
   * The request then counts as failed whatever its status. The Spring Boot starter calls this for
   * {@code @ExceptionHandler}s. It does nothing to a request that is not guarded.
   */
  public static void failed(ServerWebExchange exchange, Throwable failure) {
    RequestClaim claim = RecordingResponse.claimOf(exchange);
    if (claim != null) {
      claim.threw(requireNonNull(failure, "failure"));
    }
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return Mono.defer(() -> admission.filter(exchange, chain));
  }

  /** Builds a filter. A builder is not thread-safe, and no function given to it may block. */
  public static final class Builder extends FilterBuilder<ServerWebExchange, Builder> {
    private Function<ServerWebExchange, Mono<String>> caller = exchange -> Mono.empty();
    private Predicate<ServerWebExchange> succeeded = exchange -> true;
    private RefusalHandler refusals = Answers::send;
    private @Nullable ServerCodecConfigurer codecs;

    private Builder(RepeatGuard guard) {
      super(guard);
    }

    /**
     * Names the caller of a request; no name or a blank one leaves it to the principal. Responses
     * are replayed by this name, so it must be one that the caller has proved or nobody can guess.
     */
    public Builder caller(Function<ServerWebExchange, Mono<String>> caller) {
      this.caller = requireNonNull(caller, "caller");
      return this;
    }

    /**
     * Sets a test for responses with a status below 400. If it is false, the request may be sent
     * again. If it throws, the request counts as done.
     */
    public Builder succeeded(Predicate<ServerWebExchange> test) {
      succeeded = requireNonNull(test, "test");
      return this;
    }

    /** Sets what writes refusals, in place of {@code application/problem+json}. */
    public Builder onRefusal(RefusalHandler handler) {
      refusals = requireNonNull(handler, "handler");
      return this;
    }

    /**
     * Sets the codecs, with their limits, that parse a guarded form or upload for the handler:
     * Spring's defaults by default. Pass the application's own, as the starter does.
     */
    public Builder codecs(ServerCodecConfigurer codecs) {
      this.codecs = requireNonNull(codecs, "codecs");
      return this;
    }

    /**
     * Builds the filter.
     *
     * @throws IllegalArgumentException if a duration is one that a policy refuses
     */
    public RepeatGuardWebFilter build() {
      return new RepeatGuardWebFilter(this);
    }

    private Admission admission() {
      // The JVM's first digest reads its security settings from disk, so it is not left to a
      // request.
      var unused = Sha256.start();
      Rules<ServerWebExchange> rules = rules(RepeatGuardWebFilter.class);
      return new Admission(
          rules,
          new Senders(caller, rules.identityHeaders()),
          codecs != null ? codecs : ServerCodecConfigurer.create(),
          succeeded,
          refusals::refuse);
    }
  }
}
