package io.github.repeatguard.servlet;

import io.github.repeatguard.RepeatGuard;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;

/** The samples of docs/servlet.md, here so that the build compiles them. */
final class ManualSamples {
  private ManualSamples() {}

  static void register(ServletContext context, RepeatGuard guard) {
    var filter = context.addFilter("repeatguard", new RepeatGuardFilter(guard));
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), true, "/*");
  }

  static Filter configure(RepeatGuard guard) {
    RepeatGuardFilter filter =
        RepeatGuardFilter.builder(guard)
            .exclude("/login", "/api/search/*")
            .formTokenPaths("/checkout")
            .caller(request -> (String) request.getAttribute("accountId"))
            .build();
    return filter;
  }

  static void showForm(HttpServletRequest request) {
    request.setAttribute("formToken", RepeatGuardFilter.token(request, "/checkout"));
  }

  static void validate(
      HttpServletRequest request, HttpServletResponse response, List<String> errors)
      throws IOException, ServletException {
    if (!errors.isEmpty()) {
      RepeatGuardFilter.release(request);
      request.getRequestDispatcher("/WEB-INF/checkout.jsp").forward(request, response);
    }
  }
}
