package io.github.repeatguard.internal.redis;

import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to open a connection to a server.
 *
 * @param trust whom to trust under TLS, or null for the JVM's trust store
 */
public record Login(
    @Nullable String user,
    @Nullable String password,
    int database,
    boolean tls,
    @Nullable TrustManagerFactory trust) {
  @Override
  public String toString() {
    return "Login[hidden]";
  }
}
