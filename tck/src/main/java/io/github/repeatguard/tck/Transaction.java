package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.Client.LONG;
import static io.github.repeatguard.tck.Violation.unlessEqual;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.tck.Call.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A caller's transaction, which a joinable provider writes in. It is rolled back with the trial.
 */
final class Transaction {
  /** In place of an isolation level, it keeps the one that the connection came with. */
  static final int USUAL_ISOLATION = -1;

  /** The database has given this transaction up, as it may above READ COMMITTED. */
  static final class NotSerializable extends Exception {
    private static final long serialVersionUID = 1L;

    NotSerializable(SQLException cause) {
      super(cause);
    }
  }

  final Connection db;
  private final Trial t;
  private final JoinableLockProvider provider;
  private final boolean isStrict;

  private Transaction(Trial t, JoinableLockProvider provider, Connection db) throws SQLException {
    this.t = t;
    this.provider = provider;
    this.db = db;
    this.isStrict = db.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  static JoinableLockProvider joinable(Client client) {
    if (client.provider() instanceof JoinableLockProvider provider) {
      return provider;
    }
    throw NotChecked.notOffered("the provider is no JoinableLockProvider");
  }

  static Transaction begin(Client client, int isolation) throws Exception {
    Trial t = client.trial();
    JoinableLockProvider provider = joinable(client);
    Connection db =
        t.own(t.subject().newConnection().orElseThrow(() -> NotChecked.without("newConnection()")));
    t.writesOutsideTheLog();
    if (isolation != USUAL_ISOLATION) {
      db.setTransactionIsolation(isolation);
    }
    Transaction transaction = new Transaction(t, provider, db);
    db.setAutoCommit(false);
    t.own(db::rollback);
    return transaction;
  }

  /** Takes a free key with a new entry, and returns that. */
  Entry hold(String key) throws Exception {
    return send(Request.acquire(key, LONG)).expectWin().request().entry();
  }

  Call send(Request request) throws Exception {
    return send(List.of(request)).get(0);
  }

  /** Calls the provider as the guard does, and requires it to leave the connection as it was. */
  List<Call> send(List<Request> requests) throws Exception {
    List<Command> commands = requests.stream().map(Request::toCommand).toList();
    String what = "send(" + requests.get(0) + (requests.size() > 1 ? ", ...)" : ")");
    Map<String, Object> settings = settings();
    Runnable returned = t.watchdog.begin(what, Watchdog.CALL_LIMIT);
    long start = Time.now();
    try {
      provider.checkJoinable(db);
      provider.send(db, commands);
    } catch (SQLException e) {
      if (failedToSerialize(e)) {
        throw new NotSerializable(e);
      }
      throw new Violation(what + " threw", e);
    } finally {
      returned.run();
    }
    long end = Time.now();
    Violation.unless(!db.isClosed(), what + " closed the connection");
    unlessEqual(settings, settings(), "after " + what + ", reading the connection's settings");

    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Call call =
          new Call("a transaction", requests.get(i), start, end, Call.answerOf(commands.get(i)));
      t.log.begin(call.request().key());
      t.log.add(call);
      if (call.threw()) {
        throw call.violation("but send() must answer each command");
      }
      calls.add(call);
    }
    return calls;
  }

  /** The transactions of other cases share index pages with this one, and may make it fail here. */
  void commit() throws SQLException, NotSerializable {
    try {
      db.commit();
    } catch (SQLException e) {
      if (failedToSerialize(e)) {
        throw new NotSerializable(e);
      }
      throw e;
    }
  }

  private boolean failedToSerialize(SQLException e) {
    return isStrict && String.valueOf(e.getSQLState()).startsWith("40");
  }

  private Map<String, Object> settings() throws SQLException {
    return Map.of(
        "autoCommit", db.getAutoCommit(),
        "readOnly", db.isReadOnly(),
        "isolation", db.getTransactionIsolation(),
        "networkTimeout", db.getNetworkTimeout());
  }
}
