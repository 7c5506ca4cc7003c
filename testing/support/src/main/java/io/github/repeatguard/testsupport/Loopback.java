package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The only interface that test servers listen on. */
public final class Loopback {
  /** Its address. */
  public static final String HOST = "127.0.0.1";

  /** Below the ports that Linux and macOS give to any socket that asks for none. */
  private static final int FIRST_PORT = 20_000;

  private static final int PORTS = 12_000;
  private static final int TRIES = 1_000;

  /** A UDP socket on the same number tells other JVMs that a port is taken, until this one ends. */
  private static final Set<DatagramSocket> RESERVATIONS = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  /**
   * Returns a free TCP port, which no other call gets, in this JVM or another. So it stays free
   * while its server starts, or is down.
   */
  public static int freePort() {
    IOException taken = null;
    for (int i = 0; i < TRIES; i++) {
      int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
      try (ServerSocket probe = new ServerSocket()) {
        RESERVATIONS.add(new DatagramSocket(address(port)));
        probe.bind(address(port));
        return port;
      } catch (IOException e) {
        taken = e;
      }
    }
    throw new IllegalStateException("Found no free port in " + TRIES + " tries", taken);
  }

  /** Returns the address of a port. */
  @SuppressWarnings("AddressSelection") // HOST is a literal, so it has one address.
  public static InetSocketAddress address(int port) {
    return new InetSocketAddress(HOST, port);
  }

  /** Returns whether something listens on a port. */
  public static boolean listens(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(address(port), 1000);
      return true;
    } catch (IOException refused) {
      return false;
    }
  }
}
