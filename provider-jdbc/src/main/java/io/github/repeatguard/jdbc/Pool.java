package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Where connections come from. No text that it returns shows a password. */
interface Pool {
  DataSource dataSource();

  /** Names the store in messages. */
  String store();

  /** Returns whether the pool is known to time out and to be apart from callers' transactions. */
  boolean callerMaySend();

  String whyNoConnection();

  /** Keeps a connection that has failed from being handed out again. */
  void discard(Connection connection) throws SQLException;

  /** Drops every connection, if they are the provider's own. They lead to a former primary. */
  default void discardAll() {}

  void close();
}
