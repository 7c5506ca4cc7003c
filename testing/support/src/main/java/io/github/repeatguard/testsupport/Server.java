package io.github.repeatguard.testsupport;

import java.net.InetSocketAddress;

/** A running store. */
public interface Server extends AutoCloseable {
  /** Returns where it listens. */
  InetSocketAddress address();

  /** Returns the RepeatGuard URL, login included, that reaches it through a proxy's address. */
  String url(InetSocketAddress via);

  /** Returns its RepeatGuard URL, login included. */
  default String url() {
    return url(address());
  }

  /** Stops it and deletes its data. */
  @Override
  void close();
}
