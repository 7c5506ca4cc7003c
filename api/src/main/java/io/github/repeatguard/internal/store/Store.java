package io.github.repeatguard.internal.store;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.event.Events;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** A provider in one namespace, with the routes to it. */
public final class Store {
  public final KeyAccess keys;
  public final Events events;
  public final Scheduler scheduler;
  public final Route direct;
  public final Route background;

  /** Where users' continuations run. */
  public final Executor callbacks;

  private final LockProvider provider;
  private final boolean owned;
  private final String namespace;
  private final Tokens tokens = new Tokens();

  /** Takes a provider, and closes it in the end if it is {@code owned}. */
  public Store(
      LockProvider provider,
      boolean owned,
      String namespace,
      KeyAccess keys,
      Events events,
      Scheduler scheduler) {
    this.provider = provider;
    this.owned = owned;
    this.namespace = namespace;
    this.keys = keys;
    this.events = events;
    this.scheduler = scheduler;
    this.direct = new Route.Direct(provider, scheduler);
    this.background = background(Work.STORE, () -> true);
    this.callbacks = task -> scheduler.execute(Work.CALLBACK, task);
  }

  /** Returns whether a stage failed because the store did not say if the key is taken. */
  public static boolean isOutage(Throwable failure) {
    Throwable cause = Stages.unwrap(failure);
    return cause instanceof StoreException && !(cause instanceof UnreadableEntryException);
  }

  /** Returns a route for work that may cease to be wanted. */
  public Route background(Work work, BooleanSupplier wanted) {
    return new Route.Background(provider, scheduler, work, wanted);
  }

  public Register register(Key key) {
    return new Register(
        key, keys.address(requireNonNull(key, "key"), namespace), events, scheduler);
  }

  /** Returns a register of the guard's own, whose calls are reported under {@code key}. */
  public Register register(Key key, String name) {
    return new Register(
        key, new KeyAccess.Address(namespace + ":" + name, true, null), events, scheduler);
  }

  public String newToken() {
    return tokens.next();
  }

  public void close() {
    if (owned) {
      provider.close();
    }
  }

  @Override
  public String toString() {
    return provider.getClass().getSimpleName() + ", namespace " + namespace;
  }
}
