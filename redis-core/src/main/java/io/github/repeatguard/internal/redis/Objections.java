package io.github.repeatguard.internal.redis;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every reason not to use a server, in one message with all the options that would overrule them.
 */
final class Objections {
  private enum Option {
    NO_REPLICAS("replicas=0", "withReplicas", "redis.replicas"),
    EVICTION("accept-eviction=true", "withEvictionAccepted", "redis.accept-eviction"),
    LOSS("accept-loss=true", "withLossAccepted", "accept-loss");

    final String inUrl;
    final String inOtherForms;

    Option(String inUrl, String method, String property) {
      this.inUrl = inUrl;
      inOtherForms = "RedisOptions." + method + " or repeatguard." + property;
    }
  }

  private final List<String> reasons = new ArrayList<>();
  private final Set<Option> options = EnumSet.noneOf(Option.class);
  private final List<String> unreported = new ArrayList<>();

  private Objections() {}

  /**
   * Returns why no key may be granted on a server, or null.
   *
   * @param replicas how many must confirm a write there
   */
  static @Nullable String to(
      Node node, Info info, Trial trial, int replicas, Requirements requirements) {
    Wire.ErrorReply error = info.error();
    if (error != null && error.text().startsWith("NOAUTH")) {
      return node.name
          + " wants a login. Put user:password@ or :password@ before the host, or set spring.data.redis.password.";
    }
    if (info.has("redis_version") && !info.isAtLeast(6, 2)) {
      return node.name + " runs Redis " + info.field("redis_version") + ". Use 6.2 or later.";
    }
    Objections all = new Objections();
    if (trial.denied() != null) {
      all.add(
          "refuses "
              + trial.denied()
              + ", so a success could not be recorded. Give this user +set +getex +del +append +eval +evalsha.");
    }
    boolean confirms = replicas > 0 && trial.waitDenied() == null;
    if (replicas > 0 && !confirms) {
      all.add(
          "refuses WAIT ("
              + trial.waitDenied()
              + "), so no replica can confirm a write. Give this user +wait.",
          Option.NO_REPLICAS);
    } else if (requirements.replicas().isEmpty() && !info.has("connected_slaves")) {
      all.addUnreported("its replicas", Option.NO_REPLICAS);
    }
    if (!requirements.evictionAccepted()) {
      all.checkEviction(info);
    }
    if (!requirements.lossAccepted() && !confirms && info.isPrimary()) {
      all.checkPersistence(info);
    }
    return all.message(node, error);
  }

  private void checkEviction(Info info) {
    String policy = info.field("maxmemory_policy");
    if (policy.equals("noeviction") || info.field("maxmemory").equals("0")) {
      return;
    }
    if (policy.isEmpty()) {
      addUnreported("whether it evicts", Option.EVICTION);
    } else {
      add(
          "has maxmemory with maxmemory-policy "
              + policy
              + ", so it may drop a live entry. Run CONFIG SET maxmemory-policy noeviction, and keep that in redis.conf.",
          Option.EVICTION);
    }
  }

  private void checkPersistence(Info info) {
    if (info.number("aof_enabled") == 1 || info.replicasOnline() > 0 || info.keepsBacklog()) {
      return;
    }
    if (info.has("aof_enabled")) {
      add(
          "has neither an append-only file nor a replica, so it forgets its entries in a crash. Run CONFIG SET appendonly yes, and keep that in redis.conf.",
          Option.LOSS);
    } else {
      addUnreported("whether its entries outlive a crash", Option.LOSS);
    }
  }

  private void add(String reason, Option... overruledBy) {
    reasons.add(reason);
    options.addAll(List.of(overruledBy));
  }

  private void addUnreported(String fact, Option overruledBy) {
    unreported.add(fact);
    options.add(overruledBy);
  }

  private @Nullable String message(Node node, Wire.@Nullable ErrorReply infoError) {
    if (!unreported.isEmpty()) {
      add(
          "does not report "
              + String.join(", or ", unreported)
              + (infoError == null
                  ? "."
                  : ", since it refuses INFO ("
                      + infoError.text()
                      + "). Allow INFO for this user."));
    }
    if (reasons.isEmpty()) {
      return null;
    }
    String message = node.name + " " + String.join(" It also ", reasons);
    return options.isEmpty()
        ? message
        : message
            + " To accept that a repeat can then run, add ?"
            + options.stream().map(option -> option.inUrl).collect(joining("&"))
            + " to the URL. Without a URL, use "
            + options.stream().map(option -> option.inOtherForms).collect(joining(", and "))
            + ".";
  }
}
