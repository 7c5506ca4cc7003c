package io.github.repeatguard.internal.redis;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a Redis deployment is and how to log in, as a URL or Spring Boot describes it.
 *
 * @param name stands for it in messages, so it shows no password
 * @param addresses of the primary, of some nodes of the cluster, or of the sentinels
 * @param sentinel or null without Sentinel
 */
public record Servers(
    String name,
    List<Address> addresses,
    Login login,
    boolean cluster,
    @Nullable Sentinel sentinel) {
  /** The name under which the sentinels know the primary, and their own login. */
  public record Sentinel(String primaryName, Login login) {}

  /** Returns its topology, with no connection open yet. */
  public Topology topology(
      BiFunction<Address, Login, OwnPool.Opener> client, ToIntFunction<String> slotOf) {
    Function<Address, Pool> pools = address -> new OwnPool(client.apply(address, login));
    if (cluster) {
      return new ClusterTopology(() -> addresses, pools, slotOf);
    }
    if (sentinel != null) {
      Login own = sentinel.login();
      List<Node> sentinels =
          addresses.stream()
              .map(at -> new Node(at.toString(), new OwnPool(client.apply(at, own))))
              .toList();
      return new SentinelTopology(sentinels, sentinel.primaryName(), pools);
    }
    Address address = addresses.get(0);
    return SinglePrimary.fixed(new Node(address.toString(), pools.apply(address)), false);
  }
}
