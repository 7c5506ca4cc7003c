package io.github.repeatguard.shop;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;

/** Stands in for signing in: each browser gets a name that nobody can guess, in a cookie. */
final class Visitors implements Filter {
  private static final String NAME = "visitor";

  static String of(HttpServletRequest request) {
    return (String) request.getAttribute(NAME);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Cookie[] cookies = ((HttpServletRequest) request).getCookies();
    String visitor =
        Stream.of(requireNonNullElse(cookies, new Cookie[0]))
            .filter(cookie -> cookie.getName().equals(NAME))
            .map(Cookie::getValue)
            .filter(value -> value.matches("[0-9a-f-]{36}"))
            .findFirst()
            .orElseGet(() -> welcome((HttpServletResponse) response));
    request.setAttribute(NAME, visitor);
    chain.doFilter(request, response);
  }

  private static String welcome(HttpServletResponse response) {
    Cookie cookie = new Cookie(NAME, UUID.randomUUID().toString());
    cookie.setHttpOnly(true);
    cookie.setAttribute("SameSite", "Lax");
    response.addCookie(cookie);
    return cookie.getValue();
  }
}
