package io.github.repeatguard.http.filter;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.internal.admission.Modes;
import io.github.repeatguard.http.internal.admission.PathPatterns;
import io.github.repeatguard.http.internal.admission.Routes;
import io.github.repeatguard.http.internal.admission.Rules;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.request.Sender;
import java.lang.System.Logger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The options that the servlet filter and the WebFlux filter share. A builder is not thread-safe.
 *
 * <p>A path pattern is matched against the decoded path within the application. It is a path
 * ({@code /pay}), a path and all below it ({@code /api/*} or {@code /api/**}) or an ending ({@code
 * *.do}). A {@code *} or <code>{name}</code> inside a path stands for one segment. A trailing slash
 * is ignored. Each call adds to the patterns of earlier ones.
 *
 * @param <R> the web stack's request
 * @param <B> the filter's own builder
 */
public abstract class FilterBuilder<R, B extends FilterBuilder<R, B>> {
  private final RepeatGuard guard;
  private final Set<String> identityHeaders = new HashSet<>();
  private Set<String> methods = Set.of("POST", "PATCH");
  private PathPatterns included = PathPatterns.NONE;
  private PathPatterns excluded = PathPatterns.NONE;
  private PathPatterns keyPaths = PathPatterns.NONE;
  private Predicate<R> skipDigest = request -> false;
  private Duration digestWindow = Duration.ofSeconds(1);
  private Duration browserWindow = Duration.ofSeconds(5);
  private Duration keyWindow;
  private Duration wait = Duration.ofSeconds(10);
  private long maxBodySize = 1L << 30;
  private @Nullable Path spillDirectory;

  /** Only RepeatGuard's own filters extend this class. */
  protected FilterBuilder(RepeatGuard guard) {
    this.guard = requireNonNull(guard, "guard");
    this.keyWindow = guard.policy().idWindow();
  }

  /** Sets the methods to guard, in place of POST and PATCH. Case is ignored. */
  public B methods(String... methods) {
    this.methods = Routes.methods(methods);
    return self();
  }

  /** Guards only these paths, and those that need a token or a key. By default, all are. */
  public B include(String... patterns) {
    included = included.and(patterns);
    return self();
  }

  /** Leaves these paths alone, whatever else matches them. */
  public B exclude(String... patterns) {
    excluded = excluded.and(patterns);
    return self();
  }

  /** Answers 400 on these paths to a request that has no {@code Idempotency-Key}. */
  public B requireKeyPaths(String... patterns) {
    keyPaths = keyPaths.and(patterns);
    return self();
  }

  /** Lets matching requests pass unguarded, unless they have a key or need a token. */
  public B skipDigestWhen(Predicate<R> skip) {
    skipDigest = skipDigest.or(requireNonNull(skip, "skip"));
    return self();
  }

  /**
   * Adds headers that say whose request it is, so that requests which differ in one are never the
   * same. A header whose name speaks of a tenant, organization, account, workspace or user id does
   * that by default. Case is ignored.
   */
  public B identityHeaders(String... names) {
    identityHeaders.addAll(Sender.headerNames(List.of(names)));
    return self();
  }

  /** Sets how long the same request is refused after its success: 1 s by default. */
  public B digestWindow(Duration window) {
    digestWindow = requireNonNull(window, "window");
    return self();
  }

  /** Sets how long a known browser's repeat gets the first response: 5 s by default. */
  public B browserWindow(Duration window) {
    browserWindow = requireNonNull(window, "window");
    return self();
  }

  /** Sets how long an {@code Idempotency-Key} lasts: the guard's id window, 24 h, by default. */
  public B keyWindow(Duration window) {
    keyWindow = requireNonNull(window, "window");
    return self();
  }

  /** Sets how long a browser's or a token's repeat waits for the first: 10 s by default. */
  public B waitUpTo(Duration wait) {
    this.wait = requireNonNull(wait, "wait");
    return self();
  }

  /** Sets the size past which a guarded request gets 413: 1 GiB by default. */
  public B maxBodySize(long bytes) {
    maxBodySize = Limits.checked("maxBodySize", bytes, Long.MAX_VALUE);
    return self();
  }

  /** Sets where bodies over 128 KiB go: the application's temporary directory by default. */
  public B spillDirectory(Path directory) {
    spillDirectory = Limits.checked(directory);
    return self();
  }

  /** Returns the options for the filter of this class, in a type that is not public API. */
  protected final Rules<R> rules(Class<?> filter) {
    Logger log = System.getLogger(filter.getName());
    return new Rules<>(
        new Routes(methods, included, excluded, keyPaths),
        skipDigest,
        Set.copyOf(identityHeaders),
        new Modes(guard, digestWindow, browserWindow, keyWindow, wait, log),
        new Limits(maxBodySize, spillDirectory),
        guard.policy());
  }

  @SuppressWarnings("unchecked") // each subclass gives itself as B
  private B self() {
    return (B) this;
  }
}
