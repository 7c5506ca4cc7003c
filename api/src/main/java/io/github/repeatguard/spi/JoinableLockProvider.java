package io.github.repeatguard.spi;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A provider whose store is a database, and that can also write entries in a caller's transaction.
 * They are the same entries as those of its other calls. Others see them once the transaction has
 * committed; a rollback, also to a savepoint, undoes them.
 *
 * <p>While an open transaction has written a key, nobody else gets the key and nobody waits for it.
 * An acquire from elsewhere answers {@link #UNCOMMITTED}, a replace answers false, a release
 * changes nothing, and a read answers as if the write had not happened. Other keys are not delayed.
 */
public interface JoinableLockProvider extends LockProvider {
  /** What an acquire meets while another, open transaction has written the key. */
  Entry UNCOMMITTED = new Entry("uncommitted", new byte[0]);

  /**
   * Checks that {@link #send(Connection, List)} can use this connection. It is called for every
   * guarded call, so it should seldom need a round trip.
   *
   * @throws IllegalArgumentException with the reason, if the connection is in auto-commit, is
   *     read-only, or leads to another database
   */
  void checkJoinable(Connection db) throws SQLException;

  /**
   * Runs commands in the connection's transaction, on this thread, and answers each. Their keys are
   * distinct, and they may be many.
   *
   * <p>An entry that this transaction wrote is live for it whatever its TTL, and a replace or a
   * release is only ever asked for such an entry. For any other entry, an acquire and a read answer
   * with the latest committed one, not that of an older snapshot, or else throw the database's
   * serialization failure. An acquire that loses keeps no lock that delays the winner or another
   * key. The provider never commits, rolls back or closes the connection, leaves no setting on it
   * changed, and never loses the caller's earlier writes in silence.
   */
  void send(Connection db, List<Command> commands) throws SQLException;

  /** Returns whether an open transaction has written the key. It does not wait for that to end. */
  boolean isUncommitted(String key);
}
