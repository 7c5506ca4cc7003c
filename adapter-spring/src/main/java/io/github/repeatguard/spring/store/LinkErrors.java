package io.github.repeatguard.spring.store;

import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Says which library has the wrong version. Boot's management overrides what a provider asks for.
 */
public final class LinkErrors {
  private static final Map<String, String> LIBRARY_BY_PACKAGE =
      Map.of(
          "redis.clients.", "Jedis",
          "org.apache.commons.pool2.", "Commons Pool",
          "org.redisson.", "Redisson",
          "io.netty.", "Netty",
          "com.hazelcast.", "Hazelcast",
          "org.apache.curator.", "Curator",
          "org.apache.zookeeper.", "ZooKeeper",
          "com.zaxxer.hikari.", "HikariCP",
          "io.github.repeatguard.", "RepeatGuard");

  /** A class name. Once a method's parameters are cut off, the last in a message is at fault. */
  private static final Pattern CULPRIT = Pattern.compile("(?:[a-z]\\w*\\.)+[A-Z][\\w$]*");

  private LinkErrors() {}

  /** Returns an exception to throw in the error's place. */
  public static IllegalStateException explain(LinkageError error) {
    String text = String.valueOf(error.getMessage()).replace('/', '.').replaceAll("\\(.*", "");
    String culprit =
        CULPRIT.matcher(text).results().map(MatchResult::group).reduce("", (first, last) -> last);
    String library =
        LIBRARY_BY_PACKAGE.entrySet().stream()
            .filter(known -> culprit.startsWith(known.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(culprit.isEmpty() ? "A library" : "The library that holds " + culprit);
    return new IllegalStateException(
        library
            + " is missing, or has a version that RepeatGuard's provider cannot use: "
            + error
            + ". The dependency tree shows which version your build picks, and the store's page in RepeatGuard's manual lists those that work.",
        error);
  }
}
