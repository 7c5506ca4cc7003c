package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.tck.ToyStore.Request;
import io.github.repeatguard.tck.ToyStore.Slot;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.Map;

/** A connection to a {@link ToyStore} in this JVM. One thread uses it at a time. */
final class ToyTransaction implements InvocationHandler {
  private record Mark(Map<String, Slot> writes) implements Savepoint {
    @Override
    public int getSavepointId() {
      return 0;
    }

    @Override
    public String getSavepointName() {
      return "mark";
    }
  }

  final ToyStore store;
  boolean failsToSerialize;

  /** What this transaction has written, and so keeps others from. Guarded by the store. */
  final Map<String, Slot> writes = new HashMap<>();

  /** What a wrong provider keeps until the transaction ends. */
  final Map<String, Object> memory = new HashMap<>();

  private final Map<String, Object> settings =
      new HashMap<>(
          Map.of(
              "AutoCommit", true,
              "ReadOnly", false,
              "Closed", false,
              "NetworkTimeout", 0,
              "TransactionIsolation", Connection.TRANSACTION_READ_COMMITTED));

  private ToyTransaction(ToyStore store) {
    this.store = store;
  }

  static Connection connect(ToyStore store) {
    return (Connection)
        Proxy.newProxyInstance(
            ToyTransaction.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new ToyTransaction(store));
  }

  static ToyTransaction of(Connection db) {
    return (ToyTransaction) Proxy.getInvocationHandler(db);
  }

  /** Returns the live entry afterwards. */
  Entry apply(Request request) {
    return store.applyIn(this, request);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws SQLException {
    String name = method.getName();
    switch (name) {
      case "commit" -> {
        end(!failsToSerialize);
        if (failsToSerialize) {
          throw new SQLException("Could not serialize", "40001");
        }
      }
      case "close" -> settings.put("Closed", true);
      case "rollback" -> {
        if (arguments == null) {
          end(false);
        } else {
          store.rollBack(this, ((Mark) arguments[0]).writes);
        }
      }
      case "setSavepoint" -> {
        return new Mark(Map.copyOf(writes));
      }
      case "hashCode", "toString" -> {
        return name.equals("hashCode") ? (Object) hashCode() : toString();
      }
      case "equals" -> {
        return proxy == arguments[0];
      }
      default -> {
        String setting = name.replaceFirst("get|set|is", "");
        return name.startsWith("set")
            ? settings.put(setting, arguments[arguments.length - 1])
            : settings.get(setting);
      }
    }
    return null;
  }

  private void end(boolean commit) {
    memory.clear();
    store.end(this, commit);
  }
}
