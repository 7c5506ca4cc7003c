package io.github.repeatguard.internal.redis;

import io.github.repeatguard.spi.StoreUrl;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.TrustManagerFactory;

/** A URL of one of the six Redis schemes, checked in full before anything is opened. */
final class RedisUrl {
  private static final Set<String> SCHEMES =
      Set.of(
          "redis",
          "rediss",
          "redis-cluster",
          "rediss-cluster",
          "redis-sentinel",
          "rediss-sentinel");
  private static final Set<String> OPTIONS =
      Set.of(
          "replicas",
          "accept-eviction",
          "accept-loss",
          "ca-file",
          "sentinel-user",
          "sentinel-password");

  private final StoreUrl url;
  private final Servers servers;
  private final Requirements requirements;

  RedisUrl(String text) {
    boolean cluster = StoreUrl.schemeOf(text).endsWith("-cluster");
    boolean sentinel = StoreUrl.schemeOf(text).endsWith("-sentinel");
    url = StoreUrl.parse(text, sentinel ? 26_379 : 6_379, OPTIONS);
    require(accepts(text), "its scheme must be redis, redis-cluster or redis-sentinel");
    require(
        cluster || sentinel || url.hosts().size() == 1,
        "several addresses need redis-cluster:// or redis-sentinel://");
    require(url.user().isEmpty() || url.password().isPresent(), "a user needs a password");

    String[] path = url.path().split("/", 2);
    String primaryName = path[0];
    require(!sentinel || !primaryName.isEmpty(), "it must end with the primary's name: /mymaster");
    String db = !sentinel ? url.path() : path.length == 2 ? path[1] : "";
    int database = db.isEmpty() ? 0 : number(db, "the database in its path");
    require(!cluster || database == 0, "a cluster has only database 0");

    boolean secure = url.scheme().startsWith("rediss");
    require(
        secure || url.option("ca-file").isEmpty(), "ca-file needs TLS, so start it with rediss");
    TrustManagerFactory trust = url.option("ca-file").map(file -> trust(url, file)).orElse(null);
    Login.Tls tls = secure ? Login.Tls.trusting(trust) : null;
    Login login = new Login(url.user().orElse(null), url.password().orElse(null), database, tls);

    String sentinelUser = url.option("sentinel-user").orElse(null);
    String sentinelPassword = url.option("sentinel-password").orElse(null);
    require(
        sentinelUser == null || sentinelPassword != null, "sentinel-user needs sentinel-password");
    require(sentinel || sentinelPassword == null, "sentinel-password needs redis-sentinel://");
    Servers.Sentinel sentinels =
        sentinel
            ? new Servers.Sentinel(primaryName, new Login(sentinelUser, sentinelPassword, 0, tls))
            : null;
    servers =
        new Servers(
            url.toString(),
            url.hosts().stream().map(Address::of).toList(),
            login,
            cluster,
            sentinels);

    Requirements basic =
        Requirements.DEFAULTS
            .withEvictionAccepted(url.flag("accept-eviction"))
            .withLossAccepted(url.flag("accept-loss"));
    Optional<String> replicas = url.option("replicas");
    requirements =
        replicas.isEmpty() ? basic : basic.withReplicas(number(replicas.get(), "replicas"));
  }

  static boolean accepts(String url) {
    return SCHEMES.contains(StoreUrl.schemeOf(url));
  }

  Requirements requirements() {
    return requirements;
  }

  boolean speaksOfLoss() {
    return url.option("accept-loss").isPresent();
  }

  Servers servers() {
    return servers;
  }

  private int number(String text, String what) {
    require(text.matches("\\d{1,9}"), what + " must be a whole number, 0 or more");
    return Integer.parseInt(text);
  }

  private void require(boolean condition, String reason) {
    if (!condition) {
      throw url.invalid(reason);
    }
  }

  private static TrustManagerFactory trust(StoreUrl url, String file) {
    try (InputStream pem = Files.newInputStream(Path.of(file))) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        authorities.setCertificateEntry("ca" + authorities.size(), each);
      }
      if (authorities.size() == 0) {
        throw url.invalid("ca-file holds no certificate");
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(authorities);
      return trust;
    } catch (IOException | GeneralSecurityException e) {
      throw url.invalid(
          "ca-file must name a readable PEM file of certificates ("
              + e.getClass().getSimpleName()
              + ")");
    }
  }
}
