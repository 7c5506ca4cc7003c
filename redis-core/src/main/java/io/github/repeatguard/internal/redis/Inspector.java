package io.github.repeatguard.internal.redis;

import io.github.repeatguard.internal.event.Log;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns what a server says about itself into an assessment of how to use it. */
final class Inspector {

  private static final long STEADY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long UNSTEADY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(2);

  private final Requirements requirements;

  /** When each recent primary was last seen, by its {@linkplain Info#term term}. */
  private final Map<String, Long> recentTerms = new ConcurrentHashMap<>();

  /** The terms whose lack of a replica has been logged. */
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  Inspector(Requirements requirements) {
    this.requirements = requirements;
  }

  /**
   * Asks a server about itself, and tries its commands unless it has passed that trial before.
   *
   * @param key a key that the server serves, or ""
   * @throws IOException if the server cannot answer for now, as while it runs a long script
   */
  Assessment inspect(Node node, Wire wire, String key) throws IOException {
    Info info = infoIn(wire.send(Info.REQUESTS));
    int replicas = replicasToConfirm(node, info);
    Trial trial = node.trial;
    if (!trial.conclusive() && info.isPrimary()) {
      trial = Trial.run(wire, info, key, replicas > 0);
    }
    return assess(node, info, trial, replicas);
  }

  /** Takes in the replies to {@link Info#REQUESTS} that went along with a batch. */
  Assessment reassess(Node node, List<@Nullable Object> replies) throws IOException {
    Info info = infoIn(replies);
    return assess(node, info, node.trial, replicasToConfirm(node, info));
  }

  private Assessment assess(Node node, Info info, Trial trial, int replicas) {
    int online = info.has("connected_slaves") ? info.replicasOnline() : replicas;
    String refusal = Objections.to(node, info, trial, replicas, requirements);
    boolean awaitsReplica = requirements.replicas().isEmpty() && online == 0 && info.keepsBacklog();
    boolean steady = online >= replicas && !awaitsReplica;
    long dueAt = System.nanoTime() + (steady ? STEADY_NANOS : UNSTEADY_NANOS);
    Assessment assessment =
        new Assessment(
            refusal,
            info.isPrimary(),
            info.isAtLeast(7, 0),
            trial.holdsAllKeys(),
            replicas,
            online,
            steady,
            dueAt);
    boolean fit = info.isPrimary() && refusal == null;
    node.trial = fit ? trial : Trial.NONE;
    node.assessment = fit ? assessment : null;
    return assessment;
  }

  private static Info infoIn(List<@Nullable Object> replies) throws IOException {
    Info info = new Info(replies);
    Wire.ErrorReply error = info.error();
    if (error != null && !error.isLasting()) {
      throw new IOException(error.text());
    }
    return info;
  }

  private int replicasToConfirm(Node node, Info info) {
    if (requirements.replicas().isPresent()) {
      return requirements.replicas().getAsInt();
    }
    return info.isPrimary() && info.error() == null && expectsReplica(node, info) ? 1 : 0;
  }

  private boolean expectsReplica(Node node, Info info) {
    long now = System.nanoTime();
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
      Log.warn(
          "The Redis primary "
              + node.name
              + " has no replica, so writes go unconfirmed until one is online."
              + " To fail calls instead, set replicas=1.");
    }
    return expected;
  }
}
