package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The primaries of a Redis Cluster. Neither client's own pipeline will do: {@code WAIT} must follow
 * a write on its connection, also after a redirect.
 */
public final class ClusterTopology extends DiscoveredTopology<ClusterTopology.Slots> {
  /** Each slot's primary, and every node that serves or copies a slot. */
  static final class Slots {
    private final @Nullable Node[] primaries = new Node[SLOTS];
    private final Set<Node> members = new LinkedHashSet<>();
  }

  private static final int SLOTS = 16_384;
  private static final List<Request> CLUSTER_SLOTS =
      List.of(Request.of(Request.Verb.CLUSTER, "SLOTS"));

  private final Supplier<Collection<Address>> seeds;

  private final ToIntFunction<String> slotOf;

  public ClusterTopology(
      Supplier<Collection<Address>> seeds,
      Function<Address, Pool> pools,
      ToIntFunction<String> slotOf) {
    super(pools);
    this.seeds = seeds;

    this.slotOf = slotOf;
  }

  @Override
  public Node primaryOf(String key) throws IOException {
    Slots slots = view();
    Node primary = slots.primaries[slotOf.applyAsInt(key)];
    // For a slot that had no primary, any node knows better or says that the cluster is down.
    return primary != null ? primary : slots.members.iterator().next();
  }

  @Override
  public List<Node> primaries() throws IOException {
    return Arrays.stream(view().primaries).filter(Objects::nonNull).distinct().toList();
  }

  @Override
  public @Nullable Node shardOf(String key) {
    Slots slots = lastView();
    return slots == null ? null : slots.primaries[slotOf.applyAsInt(key)];
  }

  @Override
  public boolean isSharded() {
    return true;
  }

  @Override
  public Node follow(Node from, Address target) {
    return node(seenFrom(from, target));
  }

  @Override
  List<Node> informants(@Nullable Slots last) {
    Set<Node> informants = new LinkedHashSet<>(last == null ? Set.of() : last.members);
    seeds.get().forEach(seed -> informants.add(node(seed)));
    return List.copyOf(informants);
  }

  @Override
  Slots ask(Node informant) throws IOException {
    Object reply = informant.ask(CLUSTER_SLOTS).get(0);
    if (!(reply instanceof List<?> ranges) || ranges.isEmpty()) {
      throw new IOException(
          reply instanceof Wire.ErrorReply error ? error.text() : "its cluster has no slots yet");
    }
    Slots slots = new Slots();
    for (Object item : ranges) {
      // The first slot, the last slot, the primary, and then its replicas.
      List<?> range = (List<?>) item;
      List<Node> nodes = range.stream().skip(2).map(node -> member(informant, node)).toList();
      slots.members.addAll(nodes);
      Arrays.fill(slots.primaries, number(range, 0), number(range, 1) + 1, nodes.get(0));
    }
    return slots;
  }

  private Node member(Node informant, Object description) {
    List<?> fields = (List<?>) description;
    String host = fields.get(0) instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    return node(seenFrom(informant, new Address(host, number(fields, 1))));
  }

  /** A node leaves the host out to mean the one by which it was reached. */
  private static Address seenFrom(Node node, Address named) {
    return named.host().isEmpty()
        ? new Address(Address.parse(node.name).host(), named.port())
        : named;
  }

  private static int number(List<?> fields, int index) {
    return ((Long) fields.get(index)).intValue();
  }
}
