package io.github.repeatguard.internal.redis;

import java.io.IOException;

/** Lends connections to one server. */
public interface Pool {
  /** Lends a connection for {@code key}, which the server serves, or for no key if that is "". */
  Loan borrow(String key) throws IOException;

  /** Closes the idle connections, because whatever broke one has most likely broken them all. */
  default void dropIdle() {}

  /** Closes the connections that the provider itself opened. */
  default void close() {}

  interface Loan {
    Wire wire();

    void end(boolean reusable);
  }
}
