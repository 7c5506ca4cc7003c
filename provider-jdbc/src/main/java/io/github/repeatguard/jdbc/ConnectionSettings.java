package io.github.repeatguard.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;

/** Changes a connection's settings for one piece of work, and puts them back on close. */
final class ConnectionSettings implements AutoCloseable {
  private static final int UNCHANGED = -1;

  private final Connection connection;
  private boolean wasManualCommit;
  private int timeout = UNCHANGED;

  ConnectionSettings(Connection connection) {
    this.connection = connection;
  }

  /** A thread that reads a socket ignores interrupts, so only this frees it from a silent store. */
  void timeOutAfter(long millis) throws SQLException {
    try {
      int before = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, (int) millis);
      timeout = before;
    } catch (SQLFeatureNotSupportedException e) {
      // Callers still have their own deadline.
    }
  }

  /** The server then commits by itself, so a client that stalls leaves no row locked. */
  void autoCommit() throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.setAutoCommit(true);
      wasManualCommit = true;
    }
  }

  @Override
  public void close() throws SQLException {
    if (wasManualCommit) {
      connection.setAutoCommit(false);
    }
    if (timeout != UNCHANGED) {
      connection.setNetworkTimeout(Runnable::run, timeout);
    }
  }
}
