package io.github.repeatguard.testsupport;

import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;

/** A server that can only be reached and stopped. {@code urlAt} is given {@code host:port}. */
record RunningServer(InetSocketAddress address, UnaryOperator<String> urlAt, Unchecked.Step stop)
    implements Server {
  static String hostAndPort(InetSocketAddress address) {
    return address.getHostString() + ":" + address.getPort();
  }

  @Override
  public String url(InetSocketAddress via) {
    return urlAt.apply(hostAndPort(via));
  }

  @Override
  public void close() {
    Unchecked.run(stop);
  }
}
