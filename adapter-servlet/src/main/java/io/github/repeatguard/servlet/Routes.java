package io.github.repeatguard.servlet;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which requests are guarded, and in which mode. */
record Routes(
    Set<String> methods,
    PathPatterns included,
    PathPatterns excluded,
    PathPatterns tokenPaths,
    PathPatterns keyPaths,
    Predicate<HttpServletRequest> skipDigest) {

  static Set<String> methods(String... typed) {
    List<String> names =
        Stream.of(typed).map(name -> name.strip().toUpperCase(Locale.ROOT)).toList();
    if (names.isEmpty() || !names.stream().allMatch(name -> name.matches("[A-Z-]+"))) {
      throw new IllegalArgumentException(
          "Cannot guard the methods " + names + ". Name one or more, each by itself, such as POST");
    }
    return Set.copyOf(names);
  }

  /** Returns the path as the container maps it, so that no spelling of it slips past a pattern. */
  static List<String> pathOf(HttpServletRequest request) {
    String rest = request.getPathInfo();
    return PathPatterns.segments(request.getServletPath() + (rest == null ? "" : rest));
  }

  /** Returns the form that a path's tokens belong to, or null if it takes none. */
  @Nullable String formAt(List<String> path) {
    return tokenPaths.match(path) && !excluded.match(path) ? "/" + String.join("/", path) : null;
  }

  boolean covers(List<String> path) {
    return !excluded.match(path)
        && (included.isEmpty() || included.match(path) || keyPaths.match(path));
  }
}
