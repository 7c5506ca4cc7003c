package io.github.repeatguard.tck;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy on loopback that makes a store look down, silent, far away or forgetful, and leaves
 * the store itself alone. It is thread-safe, and its threads are daemons.
 */
public final class FaultProxy implements AutoCloseable {
  private enum Mode {
    FORWARDING,
    REFUSING,
    SILENT
  }

  private record Drop(BooleanSupplier when, CompletableFuture<Void> done) {}

  private record Stop(AtomicInteger requestsLeft, CompletableFuture<Boolean> reached) {}

  private final ServerSocket listener;
  private final InetSocketAddress store;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Drop> drop = new AtomicReference<>();
  private final Object changed = new Object();
  private volatile Mode mode = Mode.FORWARDING;
  private volatile long delayNanos;

  /** Written under {@code changed}, so that no silence begins after a restore. */
  private volatile @Nullable Stop stop;

  private FaultProxy(ServerSocket listener, InetSocketAddress store) {
    this.listener = listener;
    this.store = store;
  }

  /**
   * Starts to forward from a free port to {@code store}, which may be unresolved.
   *
   * @throws UncheckedIOException if there is no port, or the store's host is unknown
   */
  @SuppressWarnings("AddressSelection") // a proxy stands in front of one address
  public static FaultProxy to(InetSocketAddress store) {
    try {
      InetAddress host =
          store.isUnresolved() ? InetAddress.getByName(store.getHostString()) : store.getAddress();
      ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
      FaultProxy proxy = new FaultProxy(listener, new InetSocketAddress(host, store.getPort()));
      Link.spawn(proxy::accept);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot start a proxy to " + store, e);
    }
  }

  /** Returns the address for clients to use in place of the store's. */
  public InetSocketAddress address() {
    return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
  }

  /**
   * Resets every connection, and each new one at once, until {@link #restore}. The port stays
   * bound, so that no other process can take it.
   */
  public void refuse() {
    enter(Mode.REFUSING);
  }

  /**
   * Keeps connections open and accepts new ones, but holds back their bytes until {@link #restore},
   * as a broken network does. A request that was held back then arrives late.
   */
  public void silence() {
    enter(Mode.SILENT);
  }

  /** Forwards again, and cancels a drop that has not happened. A delay stays. */
  public void restore() {
    arm(null);
    enter(Mode.FORWARDING);
  }

  /** Like {@link #dropReplyWhen}, for the next bytes that the store sends on any connection. */
  public Future<Void> dropNextReply() {
    return dropReplyWhen(() -> true);
  }

  /**
   * Loses one reply, and resets its connection, after the request went through. Replies on other
   * connections that wait for the same answer of the condition are lost with it.
   *
   * @param condition is asked whenever the store sends bytes, which wait for its answer. It can ask
   *     the store directly whether a write has applied, and so pick that write's reply.
   * @return completes when a reply is lost, just before the client can know
   */
  public Future<Void> dropReplyWhen(BooleanSupplier condition) {
    Drop next = new Drop(condition, new CompletableFuture<>());
    arm(next);
    return next.done();
  }

  /**
   * Adds a fixed time to each round trip, or none for zero. Replies are delayed side by side, as on
   * a long wire, so a pipeline keeps its throughput. Nothing spins.
   */
  public void delay(Duration perRoundTrip) {
    if (perRoundTrip.isNegative()) {
      throw new IllegalArgumentException("A delay must be zero or more, not " + perRoundTrip);
    }
    delayNanos = perRoundTrip.toNanos();
  }

  /** Frees the port, and resets every connection. */
  @Override
  public void close() {
    Trial.closeQuietly(listener);
    arm(null);
    refuse();
  }

  /**
   * Goes silent just before it forwards the {@code number}th request from now, counted from 1.
   *
   * @return completes with true at that moment
   */
  CompletableFuture<Boolean> silenceAtRequest(int number) {
    Stop next = new Stop(new AtomicInteger(number), new CompletableFuture<>());
    synchronized (changed) {
      stop = next;
    }
    return next.reached();
  }

  void countRequest() {
    if (stop == null) {
      return;
    }
    synchronized (changed) {
      Stop armed = stop;
      if (armed != null && armed.requestsLeft().decrementAndGet() == 0) {
        silence();
        armed.reached().complete(true);
      }
    }
  }

  long delayNanos() {
    return delayNanos;
  }

  /** Waits while the proxy is silent. */
  void awaitPassage() throws IOException, InterruptedException {
    if (mode == Mode.FORWARDING) {
      return;
    }
    synchronized (changed) {
      while (mode == Mode.SILENT) {
        changed.wait();
      }
      if (mode == Mode.REFUSING) {
        throw new IOException("refused");
      }
    }
  }

  boolean dropsThisReply() {
    Drop armed = drop.get();
    if (armed == null || !armed.when().getAsBoolean()) {
      return false;
    }
    drop.compareAndSet(armed, null);
    armed.done().complete(null);
    return !armed.done().isCancelled();
  }

  void forget(Link link) {
    links.remove(link);
  }

  private void arm(@Nullable Drop next) {
    Drop before = drop.getAndSet(next);
    if (before != null) {
      before.done().cancel(false);
    }
  }

  private void enter(Mode next) {
    synchronized (changed) {
      mode = next;
      stop = null;
      if (next == Mode.REFUSING) {
        links.forEach(Link::reset);
      }
      changed.notifyAll();
    }
  }

  private void accept() throws IOException {
    while (true) {
      Link link = new Link(this, listener.accept());
      links.add(link);
      link.open(store);
    }
  }
}
