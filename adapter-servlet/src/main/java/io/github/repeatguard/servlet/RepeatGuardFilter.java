package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.filter.FilterBuilder;
import io.github.repeatguard.http.internal.admission.PathPatterns;
import io.github.repeatguard.http.internal.admission.Rules;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.servlet.internal.admission.Admission;
import io.github.repeatguard.servlet.internal.admission.Senders;
import io.github.repeatguard.servlet.internal.admission.TokenMode;
import io.github.repeatguard.servlet.internal.exchange.Exchange;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stops a repeated POST or PATCH from running its handler twice, across all servers on one store.
 *
 * <p>A request is known by its one-time token on the {@linkplain Builder#formTokenPaths form token
 * paths}, else by its {@code Idempotency-Key} header, else by a digest of its method, host name,
 * path, query and body. A repeat gets the first response or a {@link Refusal}. A status of 400 or
 * more, or an exception, frees the request for a retry, unless some of its work may have stayed.
 *
 * <p>Register the filter with async support and for all dispatcher types, after the filters that
 * sign the user in and that add CORS headers. It is thread-safe.
 */
public final class RepeatGuardFilter implements Filter {
  private volatile @Nullable Admission admission;

  /** The guard that {@link #init} created, and that is therefore this filter's to close. */
  private volatile @Nullable RepeatGuard owned;

  /** Creates a filter for {@code web.xml}, which finds its store and options when it starts. */
  public RepeatGuardFilter() {}

  /** Creates a filter with every default. It borrows {@code guard}, and so never closes it. */
  public RepeatGuardFilter(RepeatGuard guard) {
    this(builder(guard));
  }

  private RepeatGuardFilter(Builder builder) {
    this.admission = builder.admission();
  }

  /** Returns a builder of a filter that borrows {@code guard}. */
  public static Builder builder(RepeatGuard guard) {
    return new Builder(guard);
  }

  /**
   * Returns a fresh token for the {@code _formToken} field of a form that posts to {@code path}. If
   * the caller has no name this starts an HTTP session, so call it before the response is
   * committed.
   *
   * @param path the form's target within the application, such as {@code /checkout}
   * @throws IllegalArgumentException if that is no form token path
   * @throws io.github.repeatguard.spi.StoreException if the store fails
   */
  public static String token(HttpServletRequest request, String path) {
    return Admission.token(request, requireNonNull(path, "path"));
  }

  /**
   * Makes this request count as failed whatever its status, so that it may be sent again: for a
   * validation error that is sent as 200. It does nothing to a request that is not guarded.
   *
   * @throws IllegalStateException if the response is complete and its success recorded
   */
  public static void release(ServletRequest request) {
    Exchange exchange = Exchange.of(request);
    if (exchange != null) {
      exchange.release();
    }
  }

  /**
   * Tells the filter that the handler threw, where a framework answers the exception itself. The
   * request then counts as failed whatever its status. The Spring Boot starter calls this for
   * Spring MVC. It does nothing to a request that is not guarded, or whose key is settled.
   */
  public static void failed(ServletRequest request, Throwable failure) {
    Exchange exchange = Exchange.of(request);
    if (exchange != null) {
      exchange.handlerThrew(requireNonNull(failure, "failure"));
    }
  }

  @Override
  public void init(FilterConfig config) throws ServletException {
    if (admission != null) {
      return;
    }
    try {
      InitParameters parameters = new InitParameters(config);
      RepeatGuard guard = RepeatGuard.builder().settings(parameters::setting).build();
      owned = guard;
      admission = parameters.applyTo(builder(guard)).admission();
    } catch (IllegalArgumentException | IllegalStateException e) {
      destroy();
      throw new ServletException("RepeatGuardFilter cannot start. " + e.getMessage(), e);
    }
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Admission started = admission;
    if (started == null) {
      throw new ServletException("RepeatGuardFilter has no guard: pass it one, or call init first");
    }
    if (request instanceof HttpServletRequest in && response instanceof HttpServletResponse out) {
      started.filter(in, out, chain);
    } else {
      chain.doFilter(request, response);
    }
  }

  @Override
  public void destroy() {
    RepeatGuard guard = owned;
    if (guard != null) {
      owned = null;
      admission = null;
      guard.close();
    }
  }

  /** Builds a filter. A builder is not thread-safe. */
  public static final class Builder extends FilterBuilder<HttpServletRequest, Builder> {
    private PathPatterns tokenPaths = PathPatterns.NONE;
    private Function<HttpServletRequest, @Nullable String> caller = request -> null;
    private BiPredicate<HttpServletRequest, HttpServletResponse> succeeded = (in, out) -> true;
    private Refusal.Handler refusals = (refusal, request, response) -> refusal.send(response);
    private Duration tokenLifetime = Duration.ofHours(2);
    private long maxFormSize = 2L << 20;

    private Builder(RepeatGuard guard) {
      super(guard);
    }

    /** Demands a one-time token on these paths, and sends a fresh one with each response. */
    public Builder formTokenPaths(String... patterns) {
      tokenPaths = tokenPaths.and(patterns);
      return this;
    }

    /**
     * Names the caller of a request; null or blank leaves it to the principal. Responses are
     * replayed by this name, so it must be one that the caller has proved or nobody can guess.
     */
    public Builder caller(Function<HttpServletRequest, @Nullable String> caller) {
      this.caller = requireNonNull(caller, "caller");
      return this;
    }

    /**
     * Sets a test for responses with a status below 400. If it is false, the request may be sent
     * again. If it throws, the request counts as done.
     */
    public Builder succeeded(BiPredicate<HttpServletRequest, HttpServletResponse> test) {
      succeeded = requireNonNull(test, "test");
      return this;
    }

    /** Sets what writes refusals, in place of {@link Refusal#send}. */
    public Builder onRefusal(Refusal.Handler handler) {
      refusals = requireNonNull(handler, "handler");
      return this;
    }

    /** Sets how long a form token is valid: 2 h by default. */
    public Builder tokenLifetime(Duration lifetime) {
      tokenLifetime = requireNonNull(lifetime, "lifetime");
      return this;
    }

    /** Sets the largest URL-encoded body whose fields are read into memory: 2 MiB by default. */
    public Builder maxFormSize(long bytes) {
      maxFormSize = Limits.checked("maxFormSize", bytes, 1L << 30);
      return this;
    }

    /**
     * Builds the filter.
     *
     * @throws IllegalArgumentException if a duration is one that a policy refuses
     */
    public RepeatGuardFilter build() {
      return new RepeatGuardFilter(this);
    }

    private Admission admission() {
      Rules<HttpServletRequest> rules = rules(RepeatGuardFilter.class);
      Senders senders = new Senders(caller, rules.identityHeaders());
      Refusal.Handler handler = refusals;
      return new Admission(
          rules,
          senders,
          new TokenMode(
              tokenPaths,
              rules.routes().excluded(),
              rules.modes().formTokens(tokenLifetime),
              senders),
          maxFormSize,
          succeeded,
          (problem, request, response) -> handler.refuse(Refusal.of(problem), request, response));
    }
  }
}
