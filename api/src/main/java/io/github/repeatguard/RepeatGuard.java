package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.config.Discovery;
import io.github.repeatguard.internal.config.Settings;
import io.github.repeatguard.internal.event.Events;
import io.github.repeatguard.internal.guard.Guard;
import io.github.repeatguard.internal.key.Content;
import io.github.repeatguard.internal.run.Engine;
import io.github.repeatguard.internal.run.Run;
import io.github.repeatguard.internal.store.Store;
import io.github.repeatguard.internal.thread.GuardThreads;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Stops one request from running twice across many JVMs. A guard is thread-safe, and an application
 * needs only one.
 *
 * <pre>{@code
 * RepeatGuard guard = RepeatGuard.create("redis://cache:6379");
 * Outcome<Receipt> outcome = guard.tryRun(Key.of("checkout", user, cart), () -> pay(cart));
 * }</pre>
 *
 * <p>Writes in a transaction that the key has {@linkplain #within joined} happen exactly once
 * within the window. Under {@link Policy#withAtMostOnce}, any work happens at most once, and what
 * cannot be known is {@link Outcome.InDoubt}. Otherwise, one call per key runs at a time and none
 * runs after a recorded success, but a retry runs if the holder threw, died, or paused for a whole
 * lease. All of this holds while the store keeps its writes.
 *
 * <p>A call that cannot ask the store throws {@link StoreException} and runs nothing. A call on a
 * closed guard throws {@link IllegalStateException}.
 */
public interface RepeatGuard extends AutoCloseable {
  /**
   * Returns a guard on the store at the system property {@code repeatguard.url}, or else the
   * environment variable {@code REPEATGUARD_URL}.
   *
   * @see Builder#build
   */
  static RepeatGuard create() {
    return builder().build();
  }

  /**
   * Returns a guard on the one provider on the class path that accepts {@code url}.
   *
   * @see Builder#build
   */
  static RepeatGuard create(String url) {
    return builder().url(url).build();
  }

  /** Returns a guard that borrows {@code provider}, and so never closes it. */
  static RepeatGuard of(LockProvider provider) {
    return builder().provider(provider).build();
  }

  /** Returns a guard that works within one JVM only, for tests. */
  static RepeatGuard inMemory() {
    return builder().build(InMemoryLockProvider::new, true, GuardThreads::new);
  }

  /** Returns a builder with nothing set. */
  static Builder builder() {
    return new Builder();
  }

  /** Returns a cheap view with another policy. Closing the view does nothing. */
  RepeatGuard with(UnaryOperator<Policy> change);

  /**
   * Returns a view that writes each key, and its result, in the connection's transaction. If that
   * commits, the key is done; if it rolls back or dies, the key is free. The guard never commits,
   * rolls back or closes the connection, and the action must not either.
   *
   * <p>An outcome is never confirmed, since the commit is still to come. The view has no form
   * tokens and no {@code tryAcquireAsync}.
   *
   * @throws IllegalArgumentException if the store is not the JDBC provider on this connection's
   *     database, or the connection is in auto-commit
   */
  RepeatGuard within(Connection db);

  /** Returns the policy of this guard or view. */
  Policy policy();

  /**
   * Runs {@code action} on this thread, unless a call with the same key is running or has succeeded
   * within the window. There is no re-entry: a call from inside the action is a repeat.
   *
   * <p>If the action returns a {@link CompletionStage} or a {@link java.util.concurrent.Future},
   * the key is held until that completes. Cancelling it completes it, and so frees the key. A
   * result that does its work only when someone asks for it, such as a {@code Mono}, a {@code
   * Callable} or a {@code Stream}, gives {@link IllegalArgumentException} and counts as a failure.
   *
   * @throws X the very object that the action threw, after the key has been freed or left in doubt
   */
  <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(Key key, Action<T, X> action)
      throws X;

  /** Like {@link #tryRun(Key, Action)}, for an action with no result. */
  default <X extends Exception> Outcome<Void> tryRun(Key key, VoidAction<X> action) throws X {
    return tryRun(key, Run.returningNull(action));
  }

  /**
   * Like {@link #tryRun(Key, Action)}, and stores the result so that repeats get it. A result that
   * cannot be encoded, or that is over 512 KiB, still reaches this caller; repeats then get {@link
   * Outcome.AlreadyDone}.
   */
  <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action) throws X;

  /**
   * Like {@link #tryRun(Key, Codec, Action)} under {@link Policy#withAtMostOnce}, with a way out of
   * a doubt. On a key in doubt, one caller runs {@code recover}, which asks the other system what
   * became of the earlier call. A value is recorded and comes back as {@link Outcome.Replayed}, an
   * empty answer runs the action, and an exception leaves the doubt.
   *
   * @param recover may answer empty only once the earlier call can no longer take effect
   */
  <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      Key key, Codec<T> replay, Action<T, X> action, Action<Optional<T>, X> recover) throws X;

  /**
   * Runs {@code action} once on the requests whose keys are free, in their order, and not at all if
   * there are none. Those keys succeed or fail together. It takes a few round trips, and two
   * batches that overlap never deadlock.
   *
   * <p>A key that stands twice runs once. Its copy is {@link Outcome.Mismatch} if the fingerprints
   * differ, {@link Outcome.AlreadyDone} if the first ran, and otherwise has the first's outcome.
   *
   * @param requests at most 50,000
   * @return one outcome for each request, in their order
   */
  <R, X extends Exception> List<Outcome<Void>> tryRunAll(
      KeyStrategy<? super R> keys, List<R> requests, BatchAction<R, X> action) throws X;

  /** Like {@link #tryRun(Key, Action)}, with the key that {@code keys} gives the request. */
  default <R, T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      KeyStrategy<? super R> keys, R request, Action<T, X> action) throws X {
    return tryRun(keys.keyOf(request), action);
  }

  /** Like {@link #tryRun(Key, VoidAction)}, with the key that {@code keys} gives the request. */
  default <R, X extends Exception> Outcome<Void> tryRun(
      KeyStrategy<? super R> keys, R request, VoidAction<X> action) throws X {
    return tryRun(keys.keyOf(request), action);
  }

  /**
   * Acquires the key and starts {@code action} on this thread, and holds the key until the action's
   * stage completes. It never waits for another call. The returned stage completes once the key is
   * settled, and fails if the store or the action does. Cancelling it frees nothing.
   */
  <T extends @Nullable Object> CompletionStage<Outcome<T>> tryRunAsync(
      Key key, Supplier<? extends CompletionStage<T>> action);

  /** Like {@link #tryRunAsync(Key, Supplier)}, and stores the result so that repeats get it. */
  <T extends @Nullable Object> CompletionStage<Outcome<T>> tryRunAsync(
      Key key, Codec<T> replay, Supplier<? extends CompletionStage<T>> action);

  /**
   * Acquires the key for work that spans callbacks. A {@link Claim} is renewed until it is
   * completed or closed, so every path must do one of the two.
   */
  Attempt<Void> tryAcquire(Key key);

  /** Like {@link #tryAcquire(Key)}, and stores the result so that repeats get it. */
  <T extends @Nullable Object> Attempt<T> tryAcquire(Key key, Codec<T> replay);

  /**
   * Like {@link #tryAcquire(Key)}, and never blocks: it waits for a running call with no thread.
   * The stage completes on a thread that its dependents may block, and fails if the store does.
   * Cancelling it ends the wait, and frees the key if that is won all the same.
   */
  CompletionStage<Attempt<Void>> tryAcquireAsync(Key key);

  /** Like {@link #tryAcquireAsync(Key)}, and stores the result so that repeats get it. */
  <T extends @Nullable Object> CompletionStage<Attempt<T>> tryAcquireAsync(
      Key key, Codec<T> replay);

  /** Returns who holds or has finished the key, or nothing if it is free. */
  Optional<Status> inspect(Key key);

  /**
   * Frees the key, whoever holds it, and forgets its success or doubt. A holder that is still
   * running is not stopped; it learns of the loss at its next renewal.
   *
   * @return whether the key was taken
   * @throws StoreException if an open transaction holds the key, which only the database can end
   */
  boolean forceRelease(Key key);

  /**
   * Records that the work of a key in doubt was done, so that repeats get {@link
   * Outcome.AlreadyDone} for a window from now. It changes no other key.
   *
   * @return whether it ended a doubt
   */
  boolean markDone(Key key);

  /** Throws {@link StoreException} unless the store answers. */
  void ping();

  /**
   * Returns a proxy that applies {@link RepeatGuarded} to the calls of an interface.
   *
   * @throws IllegalArgumentException if an annotation cannot take effect; it names the method
   */
  <S> S proxy(Class<S> type, S target);

  /** Returns one-time form tokens that stay valid for {@code lifetime} after their last use. */
  FormTokens formTokens(Duration lifetime);

  /**
   * Refuses new calls, lets running ones settle for up to one lease, and then stops renewing them
   * without freeing their keys. It closes the provider only if the guard created it.
   */
  @Override
  void close();

  /**
   * Builds a guard. What is not set here comes from the {@linkplain #settings settings}. A builder
   * is not thread-safe.
   */
  final class Builder {
    private final List<Listener> listeners = new ArrayList<>();
    private Settings settings = Settings.SYSTEM;
    private Function<Policy, Policy> policy = Function.identity();
    private Transactions transactions = ended -> false;
    private TenantSource tenants = () -> null;
    private @Nullable String url;
    private @Nullable String providerName;
    private @Nullable LockProvider provider;
    private @Nullable String namespace;

    private Builder() {}

    /** Sets the store's URL. */
    public Builder url(String url) {
      this.url = requireNonNull(url, "url");
      return this;
    }

    /** Names the provider to take when several on the class path accept the URL. */
    public Builder provider(String name) {
      this.providerName = requireNonNull(name, "name");
      return this;
    }

    /** Sets a provider to borrow, in place of a URL. The guard never closes it. */
    public Builder provider(LockProvider provider) {
      this.provider = requireNonNull(provider, "provider");
      return this;
    }

    /**
     * Sets the namespace, which is {@code repeatguard} by default. Guards with one namespace share
     * their keys, so each application on a shared store takes its own.
     *
     * @param namespace 1 to 32 ASCII letters, digits, {@code -} and {@code _}; case is ignored
     */
    public Builder namespace(String namespace) {
      this.namespace = Settings.namespace(namespace);
      return this;
    }

    /** Sets the whole policy, whatever the settings say. */
    public Builder policy(Policy policy) {
      requireNonNull(policy, "policy");
      return policy(ignored -> policy);
    }

    /** Changes the policy that the settings and earlier calls give. */
    public Builder policy(UnaryOperator<Policy> change) {
      this.policy = policy.andThen(change);
      return this;
    }

    /** Adds a listener. */
    public Builder listener(Listener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /** Makes calls inside a transaction settle their keys when it ends. */
    public Builder transactions(Transactions transactions) {
      this.transactions = requireNonNull(transactions, "transactions");
      return this;
    }

    /** Puts every key {@linkplain Key#inTenant in the tenant} that the calling thread works for. */
    public Builder tenants(TenantSource tenants) {
      this.tenants = requireNonNull(tenants, "tenants");
      return this;
    }

    /**
     * Reads settings from {@code source} in place of system properties and environment variables.
     * It is asked for {@code repeatguard.url}, {@code .provider}, {@code .namespace}, {@code
     * .lease}, {@code .content-window}, {@code .id-window} and {@code .accept-loss}, and returns
     * null for one that is not set.
     */
    public Builder settings(Function<String, @Nullable String> source) {
      this.settings = new Settings(requireNonNull(source, "source"));
      return this;
    }

    /**
     * Builds the guard. A store that is merely down fails the first call, not this one.
     *
     * @throws IllegalStateException if there is no URL, or not exactly one provider accepts it
     * @throws IllegalArgumentException if the URL or a setting is malformed
     */
    public RepeatGuard build() {
      return build(GuardThreads::new);
    }

    RepeatGuard build(Scheduler scheduler) {
      return build(() -> scheduler);
    }

    private RepeatGuard build(Supplier<Scheduler> scheduler) {
      LockProvider borrowed = provider;
      if (borrowed == null) {
        String at = url != null ? url : settings.get("url");
        String name = providerName != null ? providerName : settings.get("provider");
        return build(() -> Discovery.open(at, name, settings.acceptsLoss()), true, scheduler);
      }
      if (url != null || providerName != null) {
        throw new IllegalStateException(
            "Give the builder either a provider instance or a URL and a provider's name, not both");
      }
      return build(() -> borrowed, false, scheduler);
    }

    private RepeatGuard build(
        Supplier<LockProvider> open, boolean owned, Supplier<Scheduler> threads) {
      // A bad setting is found before a client is opened that nobody would close.
      Policy chosen = requireNonNull(policy.apply(settings.policy()), "policy");
      Content.findAdapters();
      String space = namespace != null ? namespace : settings.namespace();
      LockProvider opened = open.get();
      Scheduler scheduler = threads.get();
      Events events = new Events(listeners, scheduler);
      Store store = new Store(opened, owned, space, Key.ACCESS, events, scheduler);
      return new Guard(new Engine(store, transactions, tenants), chosen);
    }
  }
}
