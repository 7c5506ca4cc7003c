package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.tck.ToyStore.Request;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Every hook, for one provider of a toy store. It is abstract so that JUnit does not run it. */
abstract class ToyTck extends LockProviderTck {
  private final ToyStore store;
  private final String flaw;

  ToyTck(ToyStore store, String flaw) {
    this.store = store;
    this.flaw = flaw;
  }

  static ToyTck of(ToyStore store, String flaw) {
    return new ToyTck(store, flaw) {};
  }

  /** For a provider that no factory knows, so the rules must need no child JVM. */
  static ToyTck of(ToyStore store, Function<InetSocketAddress, LockProvider> connect) {
    return new ToyTck(store, "") {
      @Override
      protected LockProvider newProvider() {
        return connect.apply(store.address());
      }

      @Override
      protected LockProvider newProviderVia(InetSocketAddress proxy) {
        return connect.apply(proxy);
      }
    };
  }

  /** Leaves out the hooks for a proxy, so that only threads can race. */
  static ToyTck withNoProxy(ToyStore store, String flaw) {
    return new ToyTck(store, flaw) {
      @Override
      protected Optional<InetSocketAddress> storeAddress() {
        return Optional.empty();
      }
    };
  }

  @Override
  protected LockProvider newProvider() {
    return new ToyFactory().create(store.url(flaw));
  }

  @Override
  protected Optional<String> url() {
    return Optional.of(store.url(flaw));
  }

  @Override
  protected OptionalLong storedEntries(String keyPrefix) {
    return OptionalLong.of(store.count(keyPrefix));
  }

  @Override
  protected Optional<BorrowedClient> borrowedClient() {
    Toy client = new Toy().connectTo(store.address());
    return Optional.of(new BorrowedClient(() -> borrowing(client), client));
  }

  @Override
  protected Optional<AutoCloseable> breakKey(String key) {
    return Optional.of(store.breakKey(key));
  }

  @Override
  protected Optional<AutoCloseable> blockKey(String key) {
    return Optional.of(store.blockKey(key));
  }

  @Override
  protected Optional<Connection> newConnection() {
    return Optional.of(ToyTransaction.connect(store));
  }

  @Override
  protected Optional<Connection> newConnectionElsewhere() throws IOException {
    try (ToyStore other = new ToyStore()) {
      return Optional.of(ToyTransaction.connect(other));
    }
  }

  @Override
  protected Duration purgeTime() {
    return Duration.ofSeconds(15);
  }

  @Override
  protected boolean requireEveryRule() {
    return true;
  }

  private Toy borrowing(Toy client) {
    return new Toy() {
      @Override
      Entry exchange(Request request) {
        return client.exchange(request);
      }

      @Override
      public void close() {
        if (flaw.equals(WrongInFailure.ClosesABorrowedClient.class.getSimpleName())) {
          client.close();
        }
      }
    };
  }
}
