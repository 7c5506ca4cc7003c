package io.github.repeatguard.internal.guard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.Action;
import io.github.repeatguard.Attempt;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.claim.Gate;
import io.github.repeatguard.internal.run.Engine;
import io.github.repeatguard.internal.run.Request;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Entry;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps each form token as one entry that goes from issued to running to done. */
final class StoredFormTokens implements FormTokens {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int RANDOM_BYTES = 24;
  private static final int LENGTH = 32;

  private final Engine engine;
  private final Policy policy;
  private final Duration lifetime;
  private final Duration guardsLease;

  StoredFormTokens(Engine engine, Policy policy, Duration lifetime) {
    Durations.positive("form token's lifetime", lifetime);
    this.engine = engine;
    this.lifetime = lifetime;
    this.guardsLease = policy.lease();
    this.policy = policy.withLease(lifetime).withWindow(lifetime).withRunOnStoreFailure(false);
  }

  @Override
  public String issue(String user, String form) {
    engine.holds.checkOpen();
    byte[] random = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(random);
    String token = Base64.getUrlEncoder().encodeToString(random);
    Register register = engine.store.register(engine.store.keys.formToken(user, form, token));
    var unused = Stages.join(register.acquire(engine.store.blocking, issued(register), lifetime));
    return token;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      String user, String form, @Nullable String token, Action<T, X> action) throws X {
    requireNonNull(action, "action");
    return engine.run(key(user, form, token), request(null), action);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      String user,
      String form,
      @Nullable String token,
      Codec<T> replay,
      Object fingerprint,
      Action<T, X> action)
      throws X {
    requireNonNull(action, "action");
    return engine.run(
        key(user, form, token).withFingerprint(fingerprint),
        request(requireNonNull(replay, "replay")),
        action);
  }

  @Override
  public Attempt<Void> tryAcquire(String user, String form, @Nullable String token) {
    return engine.acquire(key(user, form, token), request(null));
  }

  @Override
  public <T extends @Nullable Object> Attempt<T> tryAcquire(
      String user, String form, @Nullable String token, Codec<T> replay, Object fingerprint) {
    requireNonNull(replay, "replay");
    return engine.acquire(key(user, form, token).withFingerprint(fingerprint), request(replay));
  }

  private <T extends @Nullable Object> Request<T> request(@Nullable Codec<T> codec) {
    return new Request<>(new TokenGate(), policy, null, codec);
  }

  private Key key(String user, String form, @Nullable String token) {
    String stripped = token == null ? "" : token.strip();
    if (stripped.length() != LENGTH) {
      throw new InvalidTokenException();
    }
    return engine.store.keys.formToken(user, form, stripped);
  }

  private Entry issued(Register register) {
    return register.entry(engine.store.newToken(), State.ISSUED, Stored.NOTHING);
  }

  /** A token is free while its entry says issued. With no entry it is invalid. */
  private final class TokenGate implements Gate {
    /** The issued entry's token, from when a write against it is sent until it is answered. */
    private volatile @Nullable String unanswered;

    @Override
    public CompletableFuture<Entry> take(
        Route route, Register register, Entry running, Duration ttl) {
      return Stages.untilPresent(
          () ->
              register
                  .read(route)
                  .thenCompose(
                      found -> {
                        Entry live = found.orElseThrow(InvalidTokenException::new);
                        if (register.decode(live).state != State.ISSUED) {
                          return completedFuture(found);
                        }
                        unanswered = live.token();
                        return register
                            .replace(route, live.token(), running, ttl)
                            .thenApply(
                                taken -> {
                                  unanswered = null;
                                  return taken ? Optional.of(running) : Optional.empty();
                                });
                      }));
    }

    /** A running token's entry lasts its lifetime. A marked one need not, to outlive its holder. */
    @Override
    public Duration leaseOnceMarked(Duration lease) {
      return guardsLease.compareTo(lease) < 0 ? guardsLease : lease;
    }

    @Override
    public CompletableFuture<?> undo(Route route, Register register, String token) {
      Function<String, CompletableFuture<Boolean>> reissue =
          from -> register.replace(route, from, issued(register), lifetime);
      // A claim that is still on its way finds nothing to replace once the old token is gone.
      String before = unanswered;
      return (before == null ? completedFuture(false) : reissue.apply(before))
          .thenCompose(done -> done ? completedFuture(true) : reissue.apply(token));
    }
  }
}
