package io.github.repeatguard.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.EnumSet;

/** A server whose filter and handler a test can swap, since starting one takes a while. */
final class Site {
  static final int SMALL_UPLOAD = 1000;

  /** The header of a request that goes past the filter. */
  static final String NO_FILTER = "X-No-Filter";

  interface Handler {
    void handle(HttpServletRequest request, HttpServletResponse response) throws Exception;
  }

  final int port;
  volatile ServletContext context;

  /** Runs in front of the filter. */
  volatile Handler before = (request, response) -> {};

  volatile Filter filter = (request, response, chain) -> chain.doFilter(request, response);
  volatile Handler handler = (request, response) -> {};

  Site(Engine engine) throws Exception {
    port = engine.start(this::register);
  }

  private void register(ServletContext context) {
    this.context = context;
    FilterRegistration.Dynamic front = context.addFilter("front", this::filter);
    front.setAsyncSupported(true);
    front.addMappingForUrlPatterns(EnumSet.allOf(DispatcherType.class), false, "/*");
    servlet(context, "/");
    servlet(context, "/upload/*").setMultipartConfig(new MultipartConfigElement("", -1, -1, 2048));
    servlet(context, "/small/*")
        .setMultipartConfig(new MultipartConfigElement("", SMALL_UPLOAD, -1, 0));
  }

  private void filter(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest request = (HttpServletRequest) in;
    String user = request.getHeader("X-User");
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      call(before, request, (HttpServletResponse) out);
      request = user == null ? request : signedIn(request, user);
    }
    if (request.getHeader(NO_FILTER) != null) {
      chain.doFilter(request, out);
    } else {
      filter.doFilter(request, out, chain);
    }
  }

  private static HttpServletRequest signedIn(HttpServletRequest request, String user) {
    return new HttpServletRequestWrapper(request) {
      @Override
      public Principal getUserPrincipal() {
        return () -> user;
      }
    };
  }

  private ServletRegistration.Dynamic servlet(ServletContext context, String mapping) {
    ServletRegistration.Dynamic servlet =
        context.addServlet(
            mapping,
            new HttpServlet() {
              private static final long serialVersionUID = 1L;

              @Override
              protected void service(HttpServletRequest request, HttpServletResponse response)
                  throws IOException, ServletException {
                call(handler, request, response);
              }
            });
    servlet.setAsyncSupported(true);
    servlet.addMapping(mapping);
    return servlet;
  }

  private static void call(Handler handler, HttpServletRequest in, HttpServletResponse out)
      throws IOException, ServletException {
    try {
      handler.handle(in, out);
    } catch (IOException | ServletException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }
}
