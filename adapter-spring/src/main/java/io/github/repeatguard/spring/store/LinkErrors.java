package io.github.repeatguard.spring.store;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Says which library has the wrong version. Boot's management overrides what a provider asks for.
 */
public final class LinkErrors {
  private record Library(String name, String packageName) {}

  private static final List<Library> LIBRARIES =
      List.of(
          new Library("Jedis", "redis.clients."),
          new Library("Commons Pool", "org.apache.commons.pool2."),
          new Library("Redisson", "org.redisson."),
          new Library("Netty", "io.netty."),
          new Library("Hazelcast", "com.hazelcast."),
          new Library("Curator", "org.apache.curator."),
          new Library("ZooKeeper", "org.apache.zookeeper."),
          new Library("HikariCP", "com.zaxxer.hikari."),
          new Library("RepeatGuard", "io.github.repeatguard."));

  /** The class that lacks something stands last, but for a method's parameters. */
  private static final Pattern CULPRIT = Pattern.compile("(?:[a-z]\\w*\\.)+[A-Z][\\w$]*");

  private LinkErrors() {}

  /** Returns an exception to throw in the error's place. */
  public static IllegalStateException explain(LinkageError error) {
    String text = String.valueOf(error.getMessage()).replace('/', '.').replaceAll("\\(.*", "");
    String culprit =
        CULPRIT.matcher(text).results().map(MatchResult::group).reduce("", (first, last) -> last);
    String library =
        LIBRARIES.stream()
            .filter(known -> culprit.startsWith(known.packageName()))
            .map(Library::name)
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
