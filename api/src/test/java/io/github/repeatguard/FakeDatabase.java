package io.github.repeatguard;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A store with transactions, which keeps the contract of {@link JoinableLockProvider}. */
final class FakeDatabase implements LockProvider {
  private final LockProvider committed;
  private final World world;
  private final IdentityHashMap<Connection, Transaction> transactions = new IdentityHashMap<>();
  private final Map<String, Transaction> writers = new HashMap<>();

  FakeDatabase(LockProvider committed, World world) {
    this.committed = committed;
    this.world = world;
  }

  Transaction begin() {
    Transaction transaction = new Transaction();
    transactions.put(transaction.connection, transaction);
    return transaction;
  }

  /** Returns a client whose calls outside a transaction go through {@code link}. */
  JoinableLockProvider client(LockProvider link) {
    return new JoinableLockProvider() {
      @Override
      public void checkJoinable(Connection db) {
        if (!transactions.containsKey(db)) {
          throw new IllegalArgumentException("another database");
        }
      }

      @Override
      public void send(Connection db, List<Command> commands) {
        commands.forEach(command -> command.runOn(transactions.get(db)));
      }

      @Override
      public boolean isUncommitted(String key) {
        return writers.containsKey(key);
      }

      @Override
      public Entry acquire(String key, Entry entry, Duration ttl) {
        return link.acquire(key, entry, ttl);
      }

      @Override
      public boolean replace(String key, String token, Entry next, Duration ttl) {
        return link.replace(key, token, next, ttl);
      }

      @Override
      public void release(String key, String token) {
        link.release(key, token);
      }

      @Override
      public Optional<Entry> read(String key) {
        return link.read(key);
      }
    };
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    return writers.containsKey(key)
        ? JoinableLockProvider.UNCOMMITTED
        : committed.acquire(key, entry, ttl);
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    return committed.replace(key, token, next, ttl);
  }

  @Override
  public void release(String key, String token) {
    committed.release(key, token);
  }

  @Override
  public Optional<Entry> read(String key) {
    return committed.read(key);
  }

  private record Row(Entry entry, long expiresAt) {}

  /** Once it has ended, by a rollback that stands for a lost connection too, every call fails. */
  final class Transaction implements LockProvider {
    final Connection connection =
        (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                  throw new AssertionError("The guard itself called " + method);
                });
    private final Map<String, Row> rows = new HashMap<>();
    boolean open = true;
    int statements;

    /** Returns false if it had already ended. */
    boolean commit() {
      rows.forEach(
          (key, row) -> {
            if (row.expiresAt() > world.now()) {
              committed.acquire(key, row.entry(), Duration.ofNanos(row.expiresAt() - world.now()));
            }
          });
      boolean wasOpen = open;
      rollback();
      return wasOpen;
    }

    void rollback() {
      open = false;
      rows.clear();
      writers.values().removeIf(this::equals);
    }

    @Override
    public Entry acquire(String key, Entry entry, Duration ttl) {
      Optional<Entry> live = read(key);
      if (live.isEmpty() && writers.computeIfAbsent(key, free -> this).equals(this)) {
        rows.put(key, new Row(entry, world.now() + ttl.toNanos()));
        return entry;
      }
      return live.orElse(JoinableLockProvider.UNCOMMITTED);
    }

    @Override
    public boolean replace(String key, String token, Entry next, Duration ttl) {
      boolean own = read(key).isPresent() && rows.containsKey(key);
      if (own) {
        rows.put(key, new Row(next, world.now() + ttl.toNanos()));
      }
      return own;
    }

    @Override
    public void release(String key, String token) {
      read(key).ifPresent(live -> rows.remove(key));
    }

    @Override
    public Optional<Entry> read(String key) {
      statements++;
      if (!open) {
        throw new StoreException("The connection is closed");
      }
      return rows.containsKey(key) ? Optional.of(rows.get(key).entry()) : committed.read(key);
    }
  }
}
