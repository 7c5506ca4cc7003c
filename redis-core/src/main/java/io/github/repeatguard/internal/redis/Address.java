package io.github.repeatguard.internal.redis;

import java.net.InetSocketAddress;

/** Where a server listens. An IPv6 host has no brackets, as Redis itself writes it. */
public record Address(String host, int port) {
  public Address {
    host = host.replace("[", "").replace("]", "");
  }

  public static Address of(InetSocketAddress address) {
    return new Address(address.getHostString(), address.getPort());
  }

  public static Address parse(String hostAndPort) {
    int colon = hostAndPort.lastIndexOf(':');
    return new Address(
        hostAndPort.substring(0, colon), Integer.parseInt(hostAndPort.substring(colon + 1)));
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
