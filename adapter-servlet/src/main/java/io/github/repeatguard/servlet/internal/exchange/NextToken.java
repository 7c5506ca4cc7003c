package io.github.repeatguard.servlet.internal.exchange;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** The form token that a response carries for the next submission. */
public final class NextToken {
  public static final String HEADER = "X-Form-Token";

  private static final String ATTRIBUTE = NextToken.class.getName();

  private NextToken() {}

  public static void set(String token, ServletRequest request, HttpServletResponse response) {
    request.setAttribute(ATTRIBUTE, token);
    offer(request, response);
  }

  /** Sets the header again, after a reset has removed it. */
  public static void offer(ServletRequest request, HttpServletResponse response) {
    if (request.getAttribute(ATTRIBUTE) instanceof String token) {
      response.setHeader(HEADER, token);
    }
  }
}
