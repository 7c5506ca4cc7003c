package io.github.repeatguard.spring.operations;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.RequestPath;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.util.pattern.PathPattern;

/**
 * The patterns of an application's handler methods. The guard matches them itself: a refused
 * request never reaches Spring's mapping, and calling that early could read the body or write CORS
 * headers.
 */
final class RoutePatterns {
  /** One pattern, for these methods or, if there are none, for all. */
  record Route(PathPattern pattern, Set<RequestMethod> methods) {}

  private final SingletonSupplier<List<Route>> mostSpecificFirst;

  /** Reads the routes at the first request, when all handlers are known. */
  RoutePatterns(Supplier<Stream<Route>> routes) {
    Comparator<Route> order =
        Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR);
    this.mostSpecificFirst = SingletonSupplier.of(() -> routes.get().sorted(order).toList());
  }

  @Nullable String match(String methodName, RequestPath path) {
    RequestMethod method = RequestMethod.resolve(methodName);
    for (Route route : mostSpecificFirst.obtain()) {
      if ((route.methods.isEmpty() || route.methods.contains(method))
          && route.pattern.matches(path.pathWithinApplication())) {
        return route.pattern.getPatternString();
      }
    }
    return null;
  }
}
