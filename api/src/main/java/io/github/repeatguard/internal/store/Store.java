package io.github.repeatguard.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.event.Events;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.thread.Stages;
import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.GroupingLockProvider;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** A provider in one namespace, with the routes to it. */
public final class Store {
  private static final long AFTER_FAILURE_NANOS = SECONDS.toNanos(1);

  public final KeyAccess keys;
  public final Events events;
  public final Scheduler scheduler;
  public final Route blocking;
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
    this.blocking = new BlockingRoute(this::sendAndWait, scheduler);
    this.background = new BackgroundRoute(provider, scheduler, Work.STORE, () -> true);
    this.callbacks = task -> scheduler.execute(Work.CALLBACK, task);
  }

  /** Returns whether a stage failed because the store did not say if the key is taken. */
  public static boolean isOutage(Throwable failure) {
    Throwable cause = Stages.unwrap(failure);
    return cause instanceof StoreException && !(cause instanceof UnreadableEntryException);
  }

  /** Returns a route for work that may cease to be wanted. */
  public Route background(Work work, BooleanSupplier wanted) {
    return new BackgroundRoute(provider, scheduler, work, wanted);
  }

  /** Returns whether the provider can write in a caller's transaction. */
  public boolean isJoinable() {
    return provider instanceof JoinableLockProvider;
  }

  /** Returns whether an open transaction has written a register. It waits for the store. */
  public boolean isUncommitted(Register register) {
    return provider instanceof JoinableLockProvider joinable
        && joinable.isUncommitted(register.name);
  }

  /**
   * Returns the route through a caller's transaction.
   *
   * @throws IllegalArgumentException with the reason, if there is none
   */
  public Route through(Connection db) {
    if (!(provider instanceof JoinableLockProvider joinable)) {
      throw new IllegalArgumentException(
          "A key can commit with a transaction only if the guard's store is that database, and it is "
              + provider.getClass().getSimpleName()
              + ". Use repeatguard-provider-jdbc, or withAtMostOnce(true) on this store.");
    }
    try {
      joinable.checkJoinable(db);
    } catch (SQLException e) {
      throw new StoreException("Cannot use the caller's connection: " + e.getMessage(), e);
    }
    return new BlockingRoute(
        commands -> {
          try {
            joinable.send(db, commands);
          } catch (SQLException | RuntimeException e) {
            commands.forEach(command -> command.fail(e));
          }
        },
        scheduler);
  }

  public Register register(Key key) {
    return new Register(
        key, keys.address(requireNonNull(key, "key"), namespace), events, scheduler);
  }

  /** Returns a register of the guard's own, whose calls are reported under {@code key}. */
  public Register register(Key key, String name) {
    return new Register(
        key, new KeyAccess.Address(namespace + ":" + name, true, null, null), events, scheduler);
  }

  /** Returns the register that is live for as long as the holder of a token renews its lease. */
  public Register leaseOf(Key key, String token) {
    return register(key, "lease:" + Tokens.holderOf(token));
  }

  /** Returns the register that the holder of a token has written in its transaction. */
  public Register commitOf(Key key, String token) {
    return register(key, "commit:" + Tokens.holderOf(token));
  }

  public String newToken() {
    return tokens.next();
  }

  /** Returns what an operator may see of the store. It may wait for it. */
  public Map<String, Object> describe() {
    String type = provider.getClass().getSimpleName();
    // Only this base class promises a name with no password in it.
    String name = provider instanceof GroupingLockProvider ? provider.toString() : type;
    return Map.of(
        "store", name,
        "provider", type,
        "namespace", namespace,
        "safetyChecks", new TreeMap<>(provider.safetyChecks()));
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

  private void sendAndWait(List<Command> commands) {
    if (commands.size() == 1) {
      commands.get(0).runOn(provider);
    } else if (provider instanceof GroupingLockProvider grouping) {
      grouping.submitAndWait(commands);
    } else {
      submitAndWait(commands);
    }
  }

  private void submitAndWait(List<Command> commands) {
    CompletableFuture<StoreException> failed = new CompletableFuture<>();
    CompletableFuture<?> answered =
        CompletableFuture.allOf(
            commands.stream()
                .map(
                    command -> command.whenAnswered().thenAccept(sent -> noteFailure(sent, failed)))
                .toArray(CompletableFuture<?>[]::new));
    ((BackgroundRoute) background).submit(commands);
    awaitUninterruptibly(CompletableFuture.anyOf(answered, failed), Long.MAX_VALUE / 4);
    // A provider with only blocking calls would take its whole time-out again for every few keys.
    awaitUninterruptibly(answered, AFTER_FAILURE_NANOS);
    if (!answered.isDone()) {
      commands.forEach(command -> command.fail(failed.join()));
    }
  }

  private static void noteFailure(Command command, CompletableFuture<StoreException> failed) {
    try {
      var unused = command.applied();
    } catch (StoreException e) {
      if (isOutage(e)) {
        failed.complete(e);
      }
    }
  }

  private void awaitUninterruptibly(CompletableFuture<?> signal, long nanos) {
    try {
      if (!signal.isDone()) {
        scheduler.await(signal, nanos);
      }
    } catch (InterruptedException e) {
      awaitUninterruptibly(signal, nanos);
      Thread.currentThread().interrupt();
    }
  }
}
