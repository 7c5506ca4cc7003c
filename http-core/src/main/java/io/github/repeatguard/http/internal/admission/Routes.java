package io.github.repeatguard.http.internal.admission;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.http.internal.request.RequestHead;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Which requests are guarded. A path is the list of its decoded segments. */
public record Routes(
    Set<String> methods, PathPatterns included, PathPatterns excluded, PathPatterns keyPaths) {

  public static Set<String> methods(String... typed) {
    List<String> names =
        Stream.of(typed).map(name -> name.strip().toUpperCase(Locale.ROOT)).toList();
    if (names.isEmpty() || !names.stream().allMatch(name -> name.matches("[A-Z-]+"))) {
      throw new IllegalArgumentException(
          "Cannot guard the methods " + names + ". Name one or more, each by itself, such as POST");
    }
    return Set.copyOf(names);
  }

  public boolean covers(String method, List<String> path) {
    return methods.contains(method)
        && !excluded.match(path)
        && (included.isEmpty() || included.match(path) || keyPaths.match(path));
  }

  /**
   * Returns whether a request is known by its {@code Idempotency-Key}.
   *
   * @throws RefusedException if the key is malformed, or missing where the path requires it
   */
  public boolean isKeyed(RequestHead head, List<String> path) {
    boolean keyed = head.idempotencyKey() != null;
    if (!keyed && keyPaths.match(path)) {
      throw new RefusedException(Problem.MISSING_KEY);
    }
    return keyed;
  }
}
