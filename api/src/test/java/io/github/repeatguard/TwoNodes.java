package io.github.repeatguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** Two guards, as in two JVMs, on one store and a fake clock, with the default policy. */
abstract class TwoNodes {
  static final Key KEY = Key.of("pay", "order-1");
  static final Duration LEASE = ofSeconds(30);
  static final Duration MOMENT = ofMillis(1);

  final World world = new World();
  final InMemoryLockProvider store = new InMemoryLockProvider(world.clock());
  final List<String> heard = new ArrayList<>();
  final List<Consumer<Transactions.End>> onTransactionEnd = new ArrayList<>();
  final AtomicInteger runs = new AtomicInteger();
  boolean inTransaction;

  final World.Node nodeA = world.new Node(0);
  final World.Node nodeB = world.new Node(0);
  final Link linkA = new Link(world, nodeA, store);
  final Link linkB = new Link(world, nodeB, store);
  final RepeatGuard b = RepeatGuard.builder().provider(linkB).build(nodeB);
  final RepeatGuard a =
      RepeatGuard.builder()
          .provider(linkA)
          .listener(new Ear())
          .transactions(ended -> inTransaction && onTransactionEnd.add(ended))
          .build(nodeA);

  @AfterEach
  void closeStore() {
    store.close();
  }

  Outcome<Integer> run(RepeatGuard guard) {
    return guard.tryRun(KEY, () -> runs.incrementAndGet());
  }

  static Claim<Void> claim(RepeatGuard guard) {
    return (Claim<Void>) guard.tryAcquire(KEY);
  }

  static <T, X extends Exception> Action<T, X> throwing(X failure) {
    return () -> {
      throw failure;
    };
  }

  private final class Ear implements Listener {
    @Override
    public void onOutcome(Key key, Outcome<?> outcome) {
      heard.add(key.operation() + " " + outcome.getClass().getSimpleName());
    }

    @Override
    public void onLeaseLost(Key key) {
      heard.add(key.operation() + " lost");
    }

    @Override
    public void onStoreFailure(Key key, StoreException failure) {
      heard.add(key.operation() + " failure");
    }
  }
}
