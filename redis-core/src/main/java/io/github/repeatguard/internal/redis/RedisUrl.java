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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import javax.net.ssl.TrustManagerFactory;

/** A URL of one of the six Redis schemes, checked in full before anything is opened. */
public final class RedisUrl {
  private static final Set<String> SCHEMES =
      Set.of(
          "redis",
          "rediss",
          "redis-cluster",
          "rediss-cluster",
          "redis-sentinel",
          "rediss-sentinel");
  private static final Set<String> OPTIONS =
      Set.of("replicas", "accept-eviction", "ca-file", "sentinel-user", "sentinel-password");

  private final StoreUrl url;
  private final boolean cluster;
  private final boolean sentinel;
  private final String primaryName;
  private final Login login;
  private final Login sentinelLogin;
  private final Requirements requirements;

  public RedisUrl(String text) {
    cluster = StoreUrl.schemeOf(text).endsWith("-cluster");
    sentinel = StoreUrl.schemeOf(text).endsWith("-sentinel");
    url = StoreUrl.parse(text, sentinel ? 26_379 : 6_379, OPTIONS);
    require(accepts(text), "its scheme must be redis, redis-cluster or redis-sentinel");
    require(
        cluster || sentinel || url.hosts().size() == 1,
        "several addresses need redis-cluster:// or redis-sentinel://");
    require(url.user().isEmpty() || url.password().isPresent(), "a user needs a password");

    String[] path = url.path().split("/", 2);
    primaryName = path[0];
    require(!sentinel || !primaryName.isEmpty(), "it must end with the primary's name: /mymaster");
    String db = !sentinel ? url.path() : path.length == 2 ? path[1] : "";
    int database = db.isEmpty() ? 0 : number(db, "the database in its path");
    require(!cluster || database == 0, "a cluster has only database 0");

    boolean tls = url.scheme().startsWith("rediss");
    require(tls || url.option("ca-file").isEmpty(), "ca-file needs TLS, so start it with rediss");
    TrustManagerFactory trust = url.option("ca-file").map(file -> trust(url, file)).orElse(null);
    login = new Login(url.user().orElse(null), url.password().orElse(null), database, tls, trust);

    String sentinelUser = url.option("sentinel-user").orElse(null);
    String sentinelPassword = url.option("sentinel-password").orElse(null);
    require(
        sentinelUser == null || sentinelPassword != null, "sentinel-user needs sentinel-password");
    require(sentinel || sentinelPassword == null, "sentinel-password needs redis-sentinel://");
    sentinelLogin = new Login(sentinelUser, sentinelPassword, 0, tls, trust);

    Requirements basic = Requirements.DEFAULTS.withEvictionAccepted(url.flag("accept-eviction"));
    Optional<String> replicas = url.option("replicas");
    requirements =
        replicas.isEmpty() ? basic : basic.withReplicas(number(replicas.get(), "replicas"));
  }

  public static boolean accepts(String url) {
    return SCHEMES.contains(StoreUrl.schemeOf(url));
  }

  public Requirements requirements() {
    return requirements;
  }

  /** Returns the servers that this URL names, with no connection open yet. */
  public Topology topology(
      BiFunction<Address, Login, OwnPool.Opener> client, ToIntFunction<String> slotOf) {
    List<Address> addresses = url.hosts().stream().map(Address::of).toList();
    Function<Address, Pool> pools = address -> new OwnPool(client.apply(address, login));
    if (cluster) {
      return new ClusterTopology(() -> addresses, pools, slotOf);
    }
    if (sentinel) {
      List<Node> sentinels =
          addresses.stream()
              .map(at -> new Node(at.toString(), new OwnPool(client.apply(at, sentinelLogin))))
              .toList();
      return new SentinelTopology(sentinels, primaryName, pools);
    }
    Address address = addresses.get(0);
    return SinglePrimary.fixed(new Node(address.toString(), pools.apply(address)), false);
  }

  /** Returns the URL without its login and options. */
  @Override
  public String toString() {
    return url.toString();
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
