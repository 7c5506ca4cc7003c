package io.github.repeatguard.tck;

import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static io.github.repeatguard.tck.ToyStore.NONE;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.JoinableLockProvider;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.ToyStore.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A sound provider that also writes in a {@link ToyTransaction}. */
class JoinableToy extends Toy implements JoinableLockProvider {
  @Override
  public void checkJoinable(Connection db) throws SQLException {
    if (db.getAutoCommit() || db.isReadOnly() || !isSameDatabase(db)) {
      throw new IllegalArgumentException("This connection cannot be joined");
    }
  }

  @Override
  public void send(Connection db, List<Command> commands) throws SQLException {
    for (Command command : commands) {
      Call.Request call = Call.Request.of(command);
      Op op = Op.valueOf(command.kind().name());
      Request request =
          new Request(op, call.key(), call.token(), call.entry(), command.ttlMillis(), now(op));
      Entry live = apply(db, request);
      if (op == Op.ACQUIRE || op == Op.READ) {
        command.answerLive(live.equals(NONE) ? null : live);
      } else {
        command.answerApplied(has(live, call.entry().token()));
      }
    }
  }

  @Override
  public boolean isUncommitted(String key) {
    return send(Op.LOCKED, key).equals(UNCOMMITTED);
  }

  boolean isSameDatabase(Connection db) {
    return ToyTransaction.of(db).store.address().getPort() == port();
  }

  Entry apply(Connection db, Request request) throws SQLException {
    return ToyTransaction.of(db).apply(request);
  }
}
