package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.Caller;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stops a repeated POST or PATCH from running its handler twice, across all servers on one store.
 *
 * <p>A request is known by its one-time token on the {@linkplain Builder#formTokenPaths form token
 * paths}, else by its {@code Idempotency-Key} header, else by a digest of its method, host name,
 * path, query and body. A repeat gets the first response or a {@link Refusal}. A status of 400 or
 * more, or an exception, frees the request for a retry.
 *
 * <p>Register the filter with async support and for all dispatcher types, after the filters that
 * sign the user in and that add CORS headers. It is thread-safe.
 */
public final class RepeatGuardFilter implements Filter {
  private volatile @Nullable Gateway gateway;

  /** The guard that {@link #init} created, and that is therefore this filter's to close. */
  private volatile @Nullable RepeatGuard owned;

  /** Creates a filter for {@code web.xml}, which finds its store and options when it starts. */
  public RepeatGuardFilter() {}

  /** Creates a filter with every default. It borrows {@code guard}, and so never closes it. */
  public RepeatGuardFilter(RepeatGuard guard) {
    this(builder(guard));
  }

  private RepeatGuardFilter(Builder builder) {
    this.gateway = builder.gateway();
  }

  /** Returns a builder of a filter that borrows {@code guard}. */
  public static Builder builder(RepeatGuard guard) {
    return new Builder(requireNonNull(guard, "guard"));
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
    return Gateway.token(request, requireNonNull(path, "path"));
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
   * Returns who sent a request, as digest mode sees it: the builder's caller if the request has
   * passed a filter, else the principal, else the HTTP session, else a guess with no owner.
   */
  public static Caller callerOf(HttpServletRequest request) {
    return Gateway.callersOf(request).any(request);
  }

  @Override
  public void init(FilterConfig config) throws ServletException {
    if (gateway != null) {
      return;
    }
    try {
      InitParameters parameters = new InitParameters(config);
      RepeatGuard guard = RepeatGuard.builder().settings(parameters::setting).build();
      owned = guard;
      gateway = parameters.applyTo(builder(guard)).gateway();
    } catch (IllegalArgumentException | IllegalStateException e) {
      destroy();
      throw new ServletException("RepeatGuardFilter cannot start. " + e.getMessage(), e);
    }
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Gateway started = gateway;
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
      gateway = null;
      guard.close();
    }
  }

  /**
   * Builds a filter. A builder is not thread-safe.
   *
   * <p>A path pattern is matched against the decoded path within the application. It is a path
   * ({@code /pay}), a path and all below it ({@code /api/*} or {@code /api/**}) or an ending
   * ({@code *.do}). A {@code *} or <code>{name}</code> inside a path stands for one segment. A
   * trailing slash is ignored. Each call adds to the patterns of earlier ones.
   */
  public static final class Builder {
    private final RepeatGuard guard;
    private Set<String> methods = Set.of("POST", "PATCH");
    private PathPatterns included = PathPatterns.NONE;
    private PathPatterns excluded = PathPatterns.NONE;
    private PathPatterns tokenPaths = PathPatterns.NONE;
    private PathPatterns keyPaths = PathPatterns.NONE;
    private Predicate<HttpServletRequest> skipDigest = request -> false;
    private Callers callers = Callers.BY_PRINCIPAL;
    private BiPredicate<HttpServletRequest, HttpServletResponse> succeeded = (in, out) -> true;
    private Refusal.Handler refusals = (refusal, request, response) -> refusal.send(response);
    private Duration digestWindow = Duration.ofSeconds(1);
    private Duration browserWindow = Duration.ofSeconds(5);
    private Duration keyWindow;
    private Duration wait = Duration.ofSeconds(10);
    private Duration tokenLifetime = Duration.ofHours(2);
    private long maxBodySize = 1L << 30;
    private long maxFormSize = 2L << 20;
    private @Nullable Path spillDirectory;

    private Builder(RepeatGuard guard) {
      this.guard = guard;
      this.keyWindow = guard.policy().idWindow();
    }

    /** Sets the methods to guard, in place of POST and PATCH. Case is ignored. */
    public Builder methods(String... methods) {
      this.methods = Routes.methods(methods);
      return this;
    }

    /** Guards only these paths, and those that need a token or a key. By default, all are. */
    public Builder include(String... patterns) {
      included = included.and(patterns);
      return this;
    }

    /** Leaves these paths alone, whatever else matches them. */
    public Builder exclude(String... patterns) {
      excluded = excluded.and(patterns);
      return this;
    }

    /** Demands a one-time token on these paths, and sends a fresh one with each response. */
    public Builder formTokenPaths(String... patterns) {
      tokenPaths = tokenPaths.and(patterns);
      return this;
    }

    /** Answers 400 on these paths to a request that has no {@code Idempotency-Key}. */
    public Builder requireKeyPaths(String... patterns) {
      keyPaths = keyPaths.and(patterns);
      return this;
    }

    /** Lets matching requests pass unguarded, unless they have a key or need a token. */
    public Builder skipDigestWhen(Predicate<HttpServletRequest> skip) {
      skipDigest = skipDigest.or(requireNonNull(skip, "skip"));
      return this;
    }

    /**
     * Names the caller of a request; null or blank leaves it to the principal. Responses are
     * replayed by this name, so it must be one that the caller has proved or nobody can guess.
     */
    public Builder caller(Function<HttpServletRequest, @Nullable String> caller) {
      callers = new Callers(requireNonNull(caller, "caller"));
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

    /** Sets how long the same request is refused after its success: 1 s by default. */
    public Builder digestWindow(Duration window) {
      digestWindow = requireNonNull(window, "window");
      return this;
    }

    /** Sets how long a known browser's repeat gets the first response: 5 s by default. */
    public Builder browserWindow(Duration window) {
      browserWindow = requireNonNull(window, "window");
      return this;
    }

    /** Sets how long an {@code Idempotency-Key} lasts: the guard's id window, 24 h, by default. */
    public Builder keyWindow(Duration window) {
      keyWindow = requireNonNull(window, "window");
      return this;
    }

    /** Sets how long a browser's or a token's repeat waits for the first: 10 s by default. */
    public Builder waitUpTo(Duration wait) {
      this.wait = requireNonNull(wait, "wait");
      return this;
    }

    /** Sets how long a form token is valid: 2 h by default. */
    public Builder tokenLifetime(Duration lifetime) {
      tokenLifetime = requireNonNull(lifetime, "lifetime");
      return this;
    }

    /** Sets the size past which a guarded request gets 413: 1 GiB by default. */
    public Builder maxBodySize(long bytes) {
      maxBodySize = Limits.checked("maxBodySize", bytes, Long.MAX_VALUE);
      return this;
    }

    /** Sets the largest URL-encoded body whose fields are read into memory: 2 MiB by default. */
    public Builder maxFormSize(long bytes) {
      maxFormSize = Limits.checked("maxFormSize", bytes, 1L << 30);
      return this;
    }

    /** Sets where bodies over 128 KiB go: the application's temporary directory by default. */
    public Builder spillDirectory(Path directory) {
      spillDirectory = Limits.checked(directory);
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

    private Gateway gateway() {
      return new Gateway(
          new Routes(methods, included, excluded, tokenPaths, keyPaths, skipDigest),
          new Modes(guard, callers, digestWindow, browserWindow, keyWindow, wait, tokenLifetime),
          new Limits(maxBodySize, maxFormSize, spillDirectory),
          new Exchange.Rules(guard.policy(), succeeded),
          refusals);
    }
  }
}
