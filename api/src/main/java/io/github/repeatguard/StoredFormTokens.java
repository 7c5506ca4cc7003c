package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Stored.State;
import io.github.repeatguard.spi.Entry;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Keeps each form token as one entry that goes from issued to running to done. */
final class StoredFormTokens implements FormTokens {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int RANDOM_BYTES = 24;
  private static final int LENGTH = 32;

  private final Engine engine;
  private final Policy policy;
  private final Duration lifetime;

  StoredFormTokens(Engine engine, Policy policy, Duration lifetime) {
    Policy.positive("form token's lifetime", lifetime);
    this.engine = engine;
    this.lifetime = lifetime;
    this.policy = policy.withLease(lifetime).withWindow(lifetime).withRunOnStoreFailure(false);
  }

  @Override
  public String issue(String user, String form) {
    engine.checkOpen();
    byte[] random = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(random);
    String token = Base64.getUrlEncoder().encodeToString(random);
    Store.Slot slot = engine.store.slot(Key.formToken(user, form, token));
    var unused = slot.acquire(issued(slot), lifetime);
    return token;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      String user, String form, @Nullable String token, Action<T, X> action) throws X {
    requireNonNull(action, "action");
    return Run.under(attempt(key(user, form, token), null), action);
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
    return Run.under(tryAcquire(user, form, token, replay, fingerprint), action);
  }

  @Override
  public Attempt<Void> tryAcquire(String user, String form, @Nullable String token) {
    return attempt(key(user, form, token), null);
  }

  @Override
  public <T extends @Nullable Object> Attempt<T> tryAcquire(
      String user, String form, @Nullable String token, Codec<T> replay, Object fingerprint) {
    requireNonNull(replay, "replay");
    return attempt(key(user, form, token).withFingerprint(fingerprint), replay);
  }

  private <T extends @Nullable Object> Attempt<T> attempt(Key key, @Nullable Codec<T> codec) {
    return engine.attempt(key, new TokenGate(), policy, codec);
  }

  private static Key key(String user, String form, @Nullable String token) {
    String stripped = token == null ? "" : token.strip();
    if (stripped.length() != LENGTH) {
      throw new InvalidTokenException();
    }
    return Key.formToken(user, form, stripped);
  }

  private Entry issued(Store.Slot slot) {
    return new Entry(engine.store.newToken(), slot.value(State.ISSUED, Stored.NOTHING).encode());
  }

  /** A token is free while its entry says issued. With no entry it is invalid. */
  private final class TokenGate implements Gate {
    /** The issued entry's token, from when a write against it is sent until it is answered. */
    private @Nullable String inDoubt;

    @Override
    public Entry take(Store.Slot slot, Entry running, Duration ttl) {
      while (true) {
        Entry live = slot.read().orElseThrow(InvalidTokenException::new);
        if (slot.decode(live).state != State.ISSUED) {
          return live;
        }
        inDoubt = live.token();
        boolean taken = slot.replace(live.token(), running, ttl);
        inDoubt = null;
        if (taken) {
          return running;
        }
      }
    }

    @Override
    public Runnable undo(Store.Slot slot, String token) {
      String before = inDoubt;
      return () -> {
        // A claim that is still on its way finds nothing to replace once the old token is gone.
        if (before == null || !slot.replace(before, issued(slot), lifetime)) {
          slot.replace(token, issued(slot), lifetime);
        }
      };
    }
  }
}
