package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The only interface that test servers listen on. */
public final class Loopback {
  /** Its address. */
  public static final String HOST = "127.0.0.1";

  private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  /** Returns a port that is free now and that no earlier call has returned. */
  public static int freePort() {
    while (true) {
      try (ServerSocket socket = new ServerSocket()) {
        socket.bind(address(0));
        if (GIVEN.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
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
