package io.github.repeatguard.benchmarks;

import io.github.repeatguard.tck.FaultProxy;
import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Server;
import io.github.repeatguard.testsupport.Store;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.UnaryOperator;

/** A server that is written in Java, in a JVM of its own. */
record ServerJvm(ChildJvm child, InetSocketAddress address, UnaryOperator<String> urlAt)
    implements Server {
  static final Duration START_LIMIT = Duration.ofMinutes(2);

  private static final String PLACE = "place.invalid:1";

  static Server start(Store store) {
    ChildJvm child = jvm(ServerJvm.class, store.name());
    InetSocketAddress address = addressOf(child);
    String url = child.nextLine(START_LIMIT);
    return new ServerJvm(child, address, place -> url.replace(PLACE, place));
  }

  /** Returns a way to {@code server} that adds 1 ms to each round trip. */
  static Server delay(Server server) {
    InetSocketAddress store = server.address();
    ChildJvm child = jvm(ServerJvm.class, store.getHostString(), String.valueOf(store.getPort()));
    String url = templateOf(server);
    return new ServerJvm(child, addressOf(child), place -> url.replace(PLACE, place));
  }

  /** Starts a JVM with the default compilers and collector, which tests do without. */
  static ChildJvm jvm(Class<?> main, String... arguments) {
    return ChildJvm.of(main, arguments)
        .options("-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC", "-XX:+UseG1GC")
        .options(Compilers.JVM_OPTIONS.toArray(String[]::new))
        .start();
  }

  /** Serves until its input ends. The arguments name a store, or the host and port to delay. */
  public static void main(String[] arguments) throws Exception {
    AutoCloseable server = arguments.length == 1 ? serve(arguments[0]) : proxy(arguments);
    try (server) {
      System.in.transferTo(OutputStream.nullOutputStream());
    }
    System.exit(0);
  }

  private static Server serve(String store) {
    Server server = Store.valueOf(store).start();
    System.out.println(server.address().getPort());
    System.out.println(templateOf(server));
    return server;
  }

  private static FaultProxy proxy(String[] place) {
    FaultProxy proxy =
        FaultProxy.to(InetSocketAddress.createUnresolved(place[0], Integer.parseInt(place[1])));
    proxy.delay(Duration.ofMillis(1));
    System.out.println(proxy.address().getPort());
    return proxy;
  }

  private static String templateOf(Server server) {
    return server.url(InetSocketAddress.createUnresolved("place.invalid", 1));
  }

  private static InetSocketAddress addressOf(ChildJvm child) {
    return Loopback.address(Integer.parseInt(child.nextLine(START_LIMIT)));
  }

  @Override
  public String url(InetSocketAddress via) {
    return urlAt.apply(via.getHostString() + ":" + via.getPort());
  }

  @Override
  public void close() {
    child.close();
  }
}
