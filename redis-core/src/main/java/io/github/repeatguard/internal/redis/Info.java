package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's answers to {@code INFO}, which managed services allow where they block CONFIG. */
final class Info {
  /** Redis 6.2 takes one section at a time. */
  static final List<Request> REQUESTS =
      Stream.of("server", "memory", "persistence", "replication", "commandstats")
          .map(section -> Request.of(Request.Verb.INFO, section))
          .toList();

  /** Every line follows a line feed. Few of its fields are wanted, so it is searched, not split. */
  private final String text;

  private final Wire.@Nullable ErrorReply error;

  Info(List<@Nullable Object> replies) {
    StringBuilder sections = new StringBuilder();
    for (Object reply : replies) {
      if (reply instanceof byte[] section) {
        sections.append('\n').append(new String(section, ISO_8859_1));
      }
    }
    text = sections.toString();
    error = replies.get(0) instanceof Wire.ErrorReply reply ? reply : null;
  }

  /** Returns why the server gave no information, or null if it did. */
  Wire.@Nullable ErrorReply error() {
    return error;
  }

  /** Returns a field's value, or "" if it is absent. */
  String field(String name) {
    int line = text.indexOf("\n" + name + ":");
    if (line < 0) {
      return "";
    }
    int start = line + name.length() + 2;
    int end = text.indexOf('\r', start);
    return text.substring(start, end < 0 ? text.length() : end);
  }

  /** Returns a field's value, or 0 if it is absent. */
  long number(String name) {
    String value = field(name);
    return value.isEmpty() ? 0 : Long.parseLong(value);
  }

  boolean isAtLeast(int major, int minor) {
    String[] version = field("redis_version").split("\\.", -1);
    return version.length > 1
        && Integer.parseInt(version[0]) * 1000 + Integer.parseInt(version[1])
            >= major * 1000 + minor;
  }

  /** Returns whether the server reports a field at all. */
  boolean has(String name) {
    return !field(name).isEmpty();
  }

  /** Returns whether it says that it is no node of a cluster. Valkey renamed the field. */
  boolean claimsToBeStandalone() {
    return field("redis_mode").equals("standalone") || field("server_mode").equals("standalone");
  }

  boolean isPrimary() {
    return !field("role").equals("slave");
  }

  /**
   * Counts the replicas that have finished their sync. A backup tool has an address and no port,
   * and does not count. A service that hides where its replica is gives neither.
   */
  int replicasOnline() {
    int online = 0;
    for (long i = number("connected_slaves") - 1; i >= 0; i--) {
      String replica = field("slave" + i);
      if (replica.contains("state=online")
          && (!replica.contains(",port=0,") || replica.startsWith("ip=0.0.0.0,"))) {
        online++;
      }
    }
    return online;
  }

  /** Counts the times that a replica attached. {@code redis-cli --rdb} sends SYNC, not PSYNC. */
  long attachments() {
    String stats = field("cmdstat_psync");
    return stats.isEmpty()
        ? 0
        : Long.parseLong(stats.substring("calls=".length(), stats.indexOf(',')));
  }

  /** Returns whether the server keeps its recent writes for a replica, present or gone. */
  boolean keepsBacklog() {
    return number("repl_backlog_active") == 1;
  }

  /** Returns its term: the replication id, which a promotion or a restart changes. */
  String term() {
    return field("master_replid");
  }

  /** Returns the term that this one continues, or "". */
  String formerTerm() {
    return number("second_repl_offset") > 0 ? field("master_replid2") : "";
  }
}
