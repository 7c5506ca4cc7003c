package io.github.repeatguard.internal.redis;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One primary for all keys: a fixed one, or whichever a borrowed client currently names.
 *
 * @param <T> stands for a server, and is compared by {@code equals}
 */
public final class SinglePrimary<T> implements Topology {
  private record Current<T>(T server, Node node) {}

  private final Supplier<T> server;
  private final Function<T, Node> connect;
  private final boolean mayBlock;
  private volatile @Nullable Current<T> current;

  public SinglePrimary(Supplier<T> server, Function<T, Node> connect, boolean mayBlock) {
    this.server = server;
    this.connect = connect;
    this.mayBlock = mayBlock;
  }

  public static Topology fixed(Node node, boolean mayBlock) {
    return new SinglePrimary<>(() -> node, Function.identity(), mayBlock);
  }

  @Override
  public Node primaryOf(String key) {
    Current<T> known = current;
    return known != null && known.server().equals(server.get()) ? known.node() : change();
  }

  @Override
  public List<Node> primaries() {
    return List.of(primaryOf(""));
  }

  @Override
  public boolean mayBlock() {
    return mayBlock;
  }

  @Override
  public void close() {
    Current<T> known = current;
    if (known != null) {
      known.node().pool.close();
    }
  }

  private synchronized Node change() {
    T named = server.get();
    Current<T> known = current;
    if (known == null || !known.server().equals(named)) {
      close();
      known = new Current<>(named, connect.apply(named));
      current = known;
    }
    return known.node();
  }
}
