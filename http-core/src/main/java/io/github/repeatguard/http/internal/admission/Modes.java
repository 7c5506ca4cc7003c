package io.github.repeatguard.http.internal.admission;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.spi.StoreException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Translates a request, in key mode or digest mode, into one call on the guard. */
public final class Modes {
  /** The operation of a request that is known by its content. It is part of the stored key. */
  public static final String BY_DIGEST = "http";

  /** The operation of a request that is known by its {@code Idempotency-Key}. */
  public static final String BY_KEY = "http-key";

  /**
   * What to ask the guard.
   *
   * @param replays whether a repeat could get the response, which is otherwise not worth recording
   */
  public record Question(
      RepeatGuard guard, Key key, Codec<StoredResponse> codec, boolean replays) {}

  private final RepeatGuard digests;
  private final RepeatGuard browsers;
  private final RepeatGuard keys;
  private final Logger log;
  private final AtomicBoolean warnedOfNoCaller = new AtomicBoolean();

  /** Takes the filter's own log, to which nothing that a client sent is ever written. */
  public Modes(
      RepeatGuard guard,
      Duration digestWindow,
      Duration browserWindow,
      Duration keyWindow,
      Duration wait,
      Logger log) {
    this.digests = guard.with(p -> p.withWindow(digestWindow).withWaitUpTo(Duration.ZERO));
    this.browsers = guard.with(p -> p.withWindow(browserWindow).withWaitUpTo(wait));
    this.keys = guard.with(p -> p.withWindow(keyWindow).withWaitUpTo(Duration.ZERO));
    this.log = log;
  }

  /** Returns the codec of responses that only this caller, who is no guess, may get again. */
  public static Codec<StoredResponse> codecFor(Caller caller) {
    return StoredResponse.UNOWNED.ownedBy(requireNonNull(caller.owner()));
  }

  /** Returns what tells one request from another, given a part of a key for its body. */
  public static Object[] content(RequestHead head, Object body) {
    return new Object[] {head.method(), head.path(), head.query(), body};
  }

  public Question byDigest(Sender sender, Object body) {
    Caller caller = sender.caller();
    RequestHead head = sender.head();
    Key key = sender.withHeaders(Key.of(BY_DIGEST, caller.id(), head.host(), content(head, body)));
    // A browser shows only the last response to a double click, so it waits for the first.
    return head.acceptsHtml() && caller.owner() != null
        ? new Question(browsers, key, codecFor(caller), true)
        : new Question(digests, key, StoredResponse.UNOWNED, false);
  }

  public Question byKey(Sender sender, Object body) {
    Key key = sender.idempotentKey(BY_KEY, content(sender.head(), body));
    if (sender.isNamed()) {
      return new Question(keys, key, codecFor(sender.caller()), true);
    }
    if (!warnedOfNoCaller.getAndSet(true)) {
      log.log(
          Level.WARNING,
          "A request has an Idempotency-Key but no known caller, so its repeats get 409 and not the"
              + " first response. Put RepeatGuard's filter after the one that sets the principal,"
              + " or name the caller with builder(guard).caller(...).");
    }
    return new Question(keys, key, StoredResponse.UNOWNED, false);
  }

  /** Returns form tokens whose repeats wait as a browser's do. */
  public FormTokens formTokens(Duration lifetime) {
    return browsers.formTokens(lifetime);
  }

  /** Logs why a request gets 503. */
  public void storeFailed(StoreException failure) {
    log.log(
        Level.WARNING, "The store failed, so guarded requests get 503: {0}", failure.getMessage());
  }
}
