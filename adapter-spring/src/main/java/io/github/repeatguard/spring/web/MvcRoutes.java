package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.servlet.internal.admission.Senders;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/** Tells the filter what Spring MVC would do with a request that has not reached it yet. */
final class MvcRoutes {
  static final String MAPPING = "requestMappingHandlerMapping";

  private final SingletonSupplier<RequestMappingHandlerMapping> mapping;
  private final Supplier<Boolean> anyAnnotated;

  MvcRoutes(BeanFactory beans) {
    this.mapping =
        SingletonSupplier.of(() -> beans.getBean(MAPPING, RequestMappingHandlerMapping.class));
    this.anyAnnotated =
        SingletonSupplier.of(
            () ->
                mapping.obtain().getHandlerMethods().values().stream()
                    .anyMatch(MvcRoutes::isAnnotated));
  }

  static boolean existIn(BeanFactory beans) {
    return beans.containsBean(MAPPING);
  }

  /**
   * The filter's 409 must not come before the annotation's own wait or replay. A browser's page is
   * the exception: only the filter has the rendered response to give to a double click.
   */
  boolean isLeftToAnnotation(HttpServletRequest request) {
    HandlerExecutionChain chain =
        anyAnnotated.get() && !Senders.headOf(request).acceptsHtml() ? chainOf(request) : null;
    return chain != null
        && chain.getHandler() instanceof HandlerMethod method
        && isAnnotated(method);
  }

  /**
   * Adds the headers of {@code @CrossOrigin}, without which a script cannot read a refusal.
   *
   * @return false if the origin is not allowed, and has been answered so
   */
  boolean allowOrigin(HttpServletRequest request, HttpServletResponse response) throws IOException {
    HandlerExecutionChain chain = request.getHeader("Origin") == null ? null : chainOf(request);
    for (HandlerInterceptor step :
        chain == null ? List.<HandlerInterceptor>of() : chain.getInterceptorList()) {
      if (step instanceof CorsConfigurationSource cors) {
        return new DefaultCorsProcessor()
            .processRequest(cors.getCorsConfiguration(request), request, response);
      }
    }
    return true;
  }

  /** Returns whether the request will pass an interceptor on its way to an annotated handler. */
  boolean passes(HttpServletRequest request, HandlerInterceptor interceptor) {
    HandlerExecutionChain chain = chainOf(request);
    return chain != null && chain.getInterceptorList().contains(interceptor);
  }

  private @Nullable HandlerExecutionChain chainOf(HttpServletRequest request) {
    try {
      if (!reachesMvc(request)) {
        return null;
      }
      HttpServletRequest copy = new LookUpRequest(request);
      ServletRequestPathUtils.parseAndCache(copy);
      return mapping.obtain().getHandler(copy);
    } catch (Exception e) {
      // Spring MVC meets the same mismatch in a moment, and answers it.
      return null;
    }
  }

  /** A path within another servlet may look like a handler's. MockMvc registers no servlets. */
  private static boolean reachesMvc(HttpServletRequest request) {
    String name = request.getHttpServletMapping().getServletName();
    ServletRegistration servlet = request.getServletContext().getServletRegistration(name);
    return servlet == null || servlet.getClassName().endsWith("DispatcherServlet");
  }

  private static boolean isAnnotated(HandlerMethod method) {
    return method.hasMethodAnnotation(RepeatGuarded.class);
  }

  /** Keeps the attributes that a look-up sets off the real request. */
  private static final class LookUpRequest extends HttpServletRequestWrapper {
    private final Map<String, @Nullable Object> attributes = new HashMap<>();

    LookUpRequest(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable Object getAttribute(String name) {
      return attributes.containsKey(name) ? attributes.get(name) : super.getAttribute(name);
    }

    @Override
    public void setAttribute(String name, @Nullable Object value) {
      attributes.put(name, value);
    }

    @Override
    public void removeAttribute(String name) {
      attributes.put(name, null);
    }
  }
}
