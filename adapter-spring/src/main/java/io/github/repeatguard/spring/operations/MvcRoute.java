package io.github.repeatguard.spring.operations;

import io.github.repeatguard.spring.operations.RoutePatterns.Route;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Finds the route of this thread's request under Spring MVC. */
final class MvcRoute implements CurrentRoute {
  private final RoutePatterns patterns;

  MvcRoute(ListableBeanFactory beans) {
    this.patterns =
        new RoutePatterns(
            () ->
                beans.getBeanProvider(RequestMappingInfoHandlerMapping.class).stream()
                    .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                    .flatMap(
                        info -> info.getPatternValues().stream().flatMap(p -> route(p, info))));
  }

  @Override
  public @Nullable String pattern() {
    if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes bound)) {
      return null;
    }
    HttpServletRequest request =
        new HttpServletRequestWrapper(bound.getRequest()) {
          @Override
          public void setAttribute(String name, Object value) {
            // A path that is cached this early would be stale after a forward.
          }
        };
    try {
      return patterns.match(request.getMethod(), ServletRequestPathUtils.parseAndCache(request));
    } catch (IllegalArgumentException malformedPath) {
      return null;
    }
  }

  private static Stream<Route> route(String pattern, RequestMappingInfo info) {
    try {
      return Stream.of(
          new Route(
              PathPatternParser.defaultInstance.parse(pattern),
              info.getMethodsCondition().getMethods()));
    } catch (PatternParseException onlyForAntPathMatcher) {
      return Stream.empty();
    }
  }
}
