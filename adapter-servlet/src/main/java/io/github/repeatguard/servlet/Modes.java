package io.github.repeatguard.servlet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.method.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;

/** Translates a request, in each of the three modes, into one call on the guard. */
final class Modes {
  static final String TOKEN_HEADER = "X-Form-Token";
  static final String TOKEN_FIELD = "_formToken";

  /**
   * What the guard said.
   *
   * @param replays whether a repeat could get the response, which is otherwise not worth recording
   */
  record Answer(Attempt<StoredResponse> attempt, boolean replays) {}

  final Callers callers;
  private final RepeatGuard digests;
  private final RepeatGuard browsers;
  private final RepeatGuard keys;
  private final FormTokens tokens;
  private final AtomicBoolean warnedOfNoCaller = new AtomicBoolean();

  Modes(
      RepeatGuard guard,
      Callers callers,
      Duration digestWindow,
      Duration browserWindow,
      Duration keyWindow,
      Duration wait,
      Duration tokenLifetime) {
    this.callers = callers;
    this.digests = guard.with(p -> p.withWindow(digestWindow).withWaitUpTo(Duration.ZERO));
    this.browsers = guard.with(p -> p.withWindow(browserWindow).withWaitUpTo(wait));
    this.keys = guard.with(p -> p.withWindow(keyWindow).withWaitUpTo(Duration.ZERO));
    this.tokens = browsers.formTokens(tokenLifetime);
  }

  Answer byDigest(HttpServletRequest request, Payload payload) {
    Caller caller = callers.any(request);
    Key key = Key.of("http", caller.id(), Callers.hostOf(request), content(request, payload));
    String accept = request.getHeader("Accept");
    boolean browser = accept != null && accept.toLowerCase(Locale.ROOT).contains("text/html");
    return browser && caller.owner() != null
        ? new Answer(browsers.tryAcquire(key, codecFor(caller)), true)
        : unreplayed(digests, key);
  }

  Answer byKey(HttpServletRequest request, Payload payload, String id) {
    Object[] content = content(request, payload);
    Caller caller = callers.named(request);
    if (caller != null) {
      Key key = Key.id("http-key", id).scopedBy(caller.id()).withFingerprint(content);
      return new Answer(keys.tryAcquire(key, codecFor(caller)), true);
    }
    // A retry may come from a new address or with new credentials, so no guess scopes this key.
    if (!warnedOfNoCaller.getAndSet(true)) {
      Log.LOGGER.log(
          Level.WARNING,
          "A request has an Idempotency-Key but no known caller, so its repeats get 409 and not the"
              + " first response. Put RepeatGuardFilter after the filter that sets the principal,"
              + " or name the caller with RepeatGuardFilter.builder(guard).caller(...).");
    }
    return unreplayed(keys, Key.id("http-key", new Object[] {id, content}));
  }

  Answer byToken(HttpServletRequest request, Payload payload, String form) throws IOException {
    String token = request.getHeader(TOKEN_HEADER);
    if (token == null || token.isBlank()) {
      token = payload.token();
    }
    Caller caller = holder(request);
    return new Answer(
        tokens.tryAcquire(caller.id(), form, token, codecFor(caller), content(request, payload)),
        true);
  }

  String issueToken(HttpServletRequest request, String form) {
    return tokens.issue(holder(request).id(), form);
  }

  private Caller holder(HttpServletRequest request) {
    return requireNonNull(callers.known(request, true), "Form tokens need a caller or a session");
  }

  private static Answer unreplayed(RepeatGuard guard, Key key) {
    return new Answer(guard.tryAcquire(key, StoredResponse.UNOWNED), false);
  }

  private static Codec<StoredResponse> codecFor(Caller caller) {
    return StoredResponse.UNOWNED.ownedBy(requireNonNull(caller.owner()));
  }

  private static Object[] content(HttpServletRequest request, Payload payload) {
    String query = requireNonNullElse(request.getQueryString(), "");
    return new Object[] {request.getMethod(), request.getRequestURI(), query, payload.content()};
  }
}
