package io.github.repeatguard.internal.redis;

import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to open a connection to a server.
 *
 * @param tls or null for plain text
 */
public record Login(
    @Nullable String user, @Nullable String password, int database, @Nullable Tls tls) {
  /** A part that is null or empty is left to the JVM. */
  public record Tls(
      @Nullable TrustManagerFactory trust,
      @Nullable KeyManagerFactory keys,
      List<String> protocols,
      List<String> ciphers) {
    public static Tls trusting(@Nullable TrustManagerFactory trust) {
      return new Tls(trust, null, List.of(), List.of());
    }
  }

  @Override
  public String toString() {
    return "Login[hidden]";
  }
}
