package io.github.repeatguard.shop;

import io.github.repeatguard.RepeatGuard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.proxy.ProxyHandler;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.component.LifeCycle;

/** Starts two servers on one embedded database, behind a load balancer, all on loopback. */
public final class Shop implements AutoCloseable {
  private static final String USAGE =
      """
      Usage: scripts/demo web [PORT]

      Starts a shop on two servers and prints its address. Open that in a browser, and try
      to pay twice, with the guard on and with it off. Ctrl+C closes the shop.

        PORT  from 1 to 65535; by default a free one. The shop listens on loopback only.
      """;

  private final List<Server> servers = new ArrayList<>();
  private final List<RepeatGuard> guards = new ArrayList<>();
  private final AtomicInteger payments = new AtomicInteger();
  private final URI address;

  /**
   * Starts the shop.
   *
   * @param port the load balancer's, or 0 for a free one
   * @param bank takes as long as a charge does
   */
  Shop(int port, Checkout.Bank bank) throws Exception {
    String database = "jdbc:h2:mem:shop-" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    Ledger ledger = new Ledger(database);
    try {
      List<URI> behind = new ArrayList<>();
      for (String name : List.of("A", "B")) {
        RepeatGuard guard = RepeatGuard.create(database);
        guards.add(guard);
        behind.add(start(0, new Checkout(name, ledger, bank).guardedBy(guard)));
      }
      address = start(port, roundRobin(behind));
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  /** Runs the shop until the JVM is stopped. The one argument, a port, is optional. */
  public static void main(String[] arguments) throws Exception {
    if (Stream.of(arguments).anyMatch(List.of("--help", "-h", "help")::contains)) {
      System.out.print(USAGE);
      return;
    }
    String port = arguments.length == 0 ? "0" : String.join(" ", arguments).strip();
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 65_535) {
      System.err.print("That is not a port.\n\n" + USAGE);
      System.exit(2);
    }
    try {
      Shop shop = new Shop(Integer.parseInt(port), () -> Thread.sleep(1000));
      System.out.println("The shop is open at " + shop.address() + " (Ctrl+C closes it)");
    } catch (IOException e) {
      System.err.println(e.getMessage() + ". Give another port, or nothing for a free one.");
      System.exit(1);
    }
  }

  URI address() {
    return address;
  }

  /** Returns how many payments have reached the load balancer. */
  int payments() {
    return payments.get();
  }

  @Override
  public void close() {
    servers.forEach(server -> LifeCycle.stop(server));
    guards.forEach(RepeatGuard::close);
  }

  private URI start(int port, Handler handler) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Server server = new Server(new InetSocketAddress(loopback, port));
    servers.add(server);
    server.setHandler(handler);
    server.start();
    return new URI(
        "http", null, loopback.getHostAddress(), server.getURI().getPort(), "/", null, null);
  }

  /** Payments take turns apart from other requests, so a repeat always meets the other server. */
  private Handler roundRobin(List<URI> behind) {
    AtomicInteger others = new AtomicInteger();
    return new ProxyHandler.Reverse(
        (Request request) -> {
          int turn = (request.getMethod().equals("POST") ? payments : others).getAndIncrement();
          URI server = behind.get(Math.floorMod(turn, behind.size()));
          return HttpURI.build(request.getHttpURI()).host(server.getHost()).port(server.getPort());
        });
  }
}
