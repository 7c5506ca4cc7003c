package io.github.repeatguard.internal.redis;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns what a server says about itself into an assessment of how to use it. */
final class Inspector {
  private static final System.Logger LOG = System.getLogger("io.github.repeatguard");
  private static final long STEADY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long UNSTEADY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(2);
  private static final List<String> LASTING_ERRORS =
      List.of("NOAUTH", "NOPERM", "ERR unknown", "ERR unsupported");

  private final Requirements requirements;

  /** When each recent primary's term was last seen. */
  private final Map<String, Long> recentTerms = new ConcurrentHashMap<>();

  /** The terms whose lack of a replica has been logged. */
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  Inspector(Requirements requirements) {
    this.requirements = requirements;
  }

  /**
   * Takes in the replies to {@link Info#REQUESTS}, and returns the node's new assessment.
   *
   * @throws IOException if the server cannot answer for now, as while it runs a long script
   */
  Assessment assess(Node node, List<@Nullable Object> replies) throws IOException {
    Info info = new Info(replies);
    String error = info.error();
    if (error != null && LASTING_ERRORS.stream().noneMatch(error::startsWith)) {
      throw new IOException(error);
    }
    long now = System.nanoTime();
    boolean primary = !info.field("role").equals("slave");
    int replicas = requirements.replicas().orElse(0);
    if (requirements.replicas().isEmpty() && primary && error == null) {
      replicas = expectsReplica(node, info, now) ? 1 : 0;
    }
    int online = error == null ? info.replicasOnline() : replicas;
    String refusal = refusal(node, info);
    boolean awaitsReplica = requirements.replicas().isEmpty() && online == 0 && info.keepsBacklog();
    boolean steady = online >= replicas && !awaitsReplica;
    long dueAt = now + (steady ? STEADY_NANOS : UNSTEADY_NANOS);
    Assessment assessment =
        new Assessment(refusal, primary, info.isAtLeast(7, 0), replicas, online, steady, dueAt);
    node.assessment = primary && refusal == null ? assessment : null;
    return assessment;
  }

  private boolean expectsReplica(Node node, Info info, long now) {
    Assessment before = node.assessment;
    recentTerms.values().removeIf(seenAt -> now - seenAt > RECENT_NANOS);
    recentTerms.put(info.term(), now);
    warned.retainAll(recentTerms.keySet());
    boolean justPromoted = recentTerms.containsKey(info.formerTerm());
    boolean expected = node.replication.expectsReplica(info, justPromoted, now);
    boolean hadReplica =
        justPromoted || info.attachments() > 0 || (before != null && before.replicas() > 0);
    if (expected) {
      warned.remove(info.term());
    } else if (hadReplica && info.keepsBacklog() && warned.add(info.term())) {
      LOG.log(
          Level.WARNING,
          "The Redis primary {0} has no replica, so writes go unconfirmed until one is online."
              + " To fail calls instead, set replicas=1.",
          node.name);
    }
    return expected;
  }

  private @Nullable String refusal(Node node, Info info) {
    String error = info.error();
    if (error != null) {
      if (error.startsWith("NOAUTH")) {
        return node.name + " wants a login. Put user:password@ or :password@ before the host.";
      }
      return requirements.evictionAccepted() && requirements.replicas().isPresent()
          ? null
          : node.name
              + " refuses INFO, so its eviction policy and replicas are unknown ("
              + error
              + "). Allow INFO for this user, or set both replicas=N and accept-eviction=true.";
    }
    if (!info.field("redis_version").isEmpty() && !info.isAtLeast(6, 2)) {
      return node.name + " runs Redis " + info.field("redis_version") + ". Use 6.2 or later.";
    }
    String policy = info.field("maxmemory_policy");
    boolean evicts =
        !policy.isEmpty() && !policy.equals("noeviction") && !info.field("maxmemory").equals("0");
    if (evicts && !requirements.evictionAccepted()) {
      return node.name
          + " has maxmemory with maxmemory-policy "
          + policy
          + ", so it may drop a live entry and let a repeat run. Set maxmemory-policy noeviction."
          + " To accept the risk, add accept-eviction=true to the URL, or use"
          + " RedisOptions.withEvictionAccepted.";
    }
    return null;
  }
}
