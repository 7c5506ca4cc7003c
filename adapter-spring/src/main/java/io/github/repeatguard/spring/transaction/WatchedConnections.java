package io.github.repeatguard.spring.transaction;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Transactions.End;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.TransactionDefinition;
import io.r2dbc.spi.Wrapped;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.InfrastructureProxy;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The connections of an R2DBC transaction manager, which tell each {@link CommitWatch} before they
 * commit, and each {@link FollowedTransaction} what was undone. A listener on the manager could
 * not: it sees no Reactor context, and cannot wait for the store.
 *
 * <p>As an {@link InfrastructureProxy} it binds its transactions to the factory that it wraps,
 * where the application's clients look for them.
 */
final class WatchedConnections implements ConnectionFactory, InfrastructureProxy {
  private static final String HAS_WRITTEN = "SELECT 1 WHERE txid_current_if_assigned() IS NOT NULL";

  private final ConnectionFactory factory;
  private volatile @Nullable Boolean isPostgresql;

  private WatchedConnections(ConnectionFactory factory) {
    this.factory = factory;
  }

  static void installIn(R2dbcTransactionManager manager) {
    ConnectionFactory factory = manager.getConnectionFactory();
    if (factory != null && !(factory instanceof WatchedConnections)) {
      manager.setConnectionFactory(new WatchedConnections(factory));
    }
  }

  @Override
  public Mono<Connection> create() {
    return Mono.deferContextual(
        context -> {
          List<CommitWatch> watches =
              CommitWatch.in(context).stream().filter(w -> w.counts().getAsBoolean()).toList();
          return Mono.from(factory.create()).map(db -> new Watched(db, watches).proxy());
        });
  }

  @Override
  public ConnectionFactoryMetadata getMetadata() {
    return factory.getMetadata();
  }

  @Override
  public Object getWrappedObject() {
    return factory instanceof InfrastructureProxy proxy ? proxy.getWrappedObject() : factory;
  }

  /** As with JDBC, the question fails if an error was swallowed, and so prevents the commit. */
  private Mono<Boolean> mayHaveWritten(Connection db) {
    if (!db.getMetadata().getDatabaseProductName().equals("PostgreSQL")) {
      return Mono.just(true);
    }
    return Mono.justOrEmpty(isPostgresql)
        .switchIfEmpty(hasRow(db, WritesProbe.IS_REAL_POSTGRESQL).doOnNext(is -> isPostgresql = is))
        .flatMap(canTell -> canTell ? hasRow(db, HAS_WRITTEN) : Mono.just(true));
  }

  private static Mono<Boolean> hasRow(Connection db, String query) {
    return Flux.defer(() -> db.createStatement(query).execute())
        .flatMap(result -> result.map((row, columns) -> true))
        .last(false);
  }

  /** SQL's states for a violated constraint and a rollback, less "completion unknown". */
  private static boolean wasRefused(Throwable failure) {
    return failure instanceof R2dbcException answer
        && requireNonNullElse(answer.getSqlState(), "").matches("23...|40(?!003)...");
  }

  /** The connection of one transaction. */
  private final class Watched implements InvocationHandler {
    private final Connection db;
    private final List<CommitWatch> watches;
    private volatile boolean readOnly;

    /** The calls that were in the transaction at each savepoint. */
    private final Map<String, Set<FollowedTransaction>> savepoints = new ConcurrentHashMap<>();

    Watched(Connection db, List<CommitWatch> watches) {
      this.db = db;
      this.watches = watches;
    }

    Connection proxy() {
      Class<?>[] types = {Connection.class, Wrapped.class};
      return (Connection) Proxy.newProxyInstance(Connection.class.getClassLoader(), types, this);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
        throws Throwable {
      Object first = given == null ? null : given[0];
      if (first instanceof TransactionDefinition definition) {
        readOnly = Boolean.TRUE.equals(definition.getAttribute(TransactionDefinition.READ_ONLY));
      }
      try {
        return switch (method.getName()) {
          case "commitTransaction" -> commit();
          case "createSavepoint" -> createSavepoint(String.valueOf(first));
          case "releaseSavepoint" -> releaseSavepoint(String.valueOf(first));
          case "rollbackTransactionToSavepoint" -> rollBackTo(String.valueOf(first));
          case "equals" -> proxy == first;
          case "unwrap" -> first instanceof Class<?> type ? unwrap(type) : db;
          default -> method.invoke(db, given);
        };
      } catch (InvocationTargetException e) {
        throw e.getTargetException();
      }
    }

    private @Nullable Object unwrap(Class<?> type) {
      return type.isInstance(db) ? db : db instanceof Wrapped<?> inner ? inner.unwrap(type) : null;
    }

    private Mono<Void> createSavepoint(String name) {
      return Mono.deferContextual(
          context -> {
            savepoints.put(name, FollowedTransaction.callsIn(context));
            return Mono.from(db.createSavepoint(name));
          });
    }

    private Mono<Void> releaseSavepoint(String name) {
      return Mono.from(db.releaseSavepoint(name)).doOnSuccess(nothing -> savepoints.remove(name));
    }

    private Mono<Void> rollBackTo(String name) {
      return Mono.deferContextual(
          context -> {
            Set<FollowedTransaction> calls = FollowedTransaction.callsIn(context);
            calls.removeAll(savepoints.getOrDefault(name, Set.of()));
            return Flux.fromIterable(calls)
                .concatMap(FollowedTransaction::beforeCompletion)
                .then(Mono.defer(() -> Mono.from(db.rollbackTransactionToSavepoint(name))))
                .thenMany(Flux.fromIterable(calls).flatMap(FollowedTransaction::wasUndone))
                .then();
          });
    }

    private Mono<Void> commit() {
      List<Consumer<End>> told = new CopyOnWriteArrayList<>();
      Consumer<End> tell = end -> told.forEach(ended -> ended.accept(end));
      Mono<Void> send =
          Mono.defer(() -> Mono.from(db.commitTransaction()))
              .doOnSuccess(nothing -> tell.accept(End.COMMITTED))
              .doOnCancel(() -> tell.accept(End.UNKNOWN))
              .doOnError(
                  failure -> tell.accept(wasRefused(failure) ? End.ROLLED_BACK : End.UNKNOWN))
              .onErrorResume(
                  WatchedConnections::wasRefused,
                  failure -> FollowedTransaction.commitWasRefused().then(Mono.error(failure)));
      return (readOnly || watches.isEmpty() ? Mono.just(false) : mayHaveWritten(db))
          .flatMapIterable(wrote -> wrote ? watches : List.of())
          .concatMap(watch -> Mono.fromCompletionStage(watch.announce()))
          .doOnNext(told::add)
          .then(send);
    }
  }
}
