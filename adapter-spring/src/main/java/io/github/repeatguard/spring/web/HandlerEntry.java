package io.github.repeatguard.spring.web;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.servlet.internal.admission.LateEntry;
import io.github.repeatguard.servlet.internal.exchange.Exchange;
import io.github.repeatguard.spring.tenant.Tenants;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.context.ServletContextAware;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Lets the filter see what happens around a Spring MVC handler.
 *
 * <p>An interceptor often sets the tenant, and all filters run before any interceptor. So where
 * there are tenants, the guard is asked here, after the application's own interceptors.
 */
final class HandlerEntry
    implements WebMvcConfigurer,
        HandlerInterceptor,
        CallableProcessingInterceptor,
        ServletContextAware {
  private final MvcRoutes routes;
  private final Tenants tenants;

  @SuppressWarnings("ThreadLocalUsage") // there is one of these for each application
  private final ThreadLocal<@Nullable Exchange> working = new ThreadLocal<>();

  HandlerEntry(MvcRoutes routes, Tenants tenants) {
    this.routes = routes;
    this.tenants = tenants;
  }

  @Override
  public void setServletContext(ServletContext context) {
    LateEntry late = request -> tenants.exist() && routes.passes(request, this);
    context.setAttribute(LateEntry.ATTRIBUTE, late);
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this).order(Ordered.LOWEST_PRECEDENCE);
  }

  @Override
  public void configureAsyncSupport(AsyncSupportConfigurer async) {
    async.registerCallableInterceptors(this);
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws IOException, ServletException {
    Exchange exchange = Exchange.of(request);
    return exchange == null || exchange.enter();
  }

  /** A handler's {@code Callable} commits on a thread of its own. */
  @Override
  public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
    Exchange exchange = Exchange.of(requireNonNull(request.getNativeRequest(ServletRequest.class)));
    if (exchange != null) {
      // After a time-out the request can no longer be asked for its exchange.
      working.set(exchange);
      exchange.startWatching();
    }
  }

  @Override
  public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
    Exchange exchange = working.get();
    working.remove();
    if (exchange != null) {
      exchange.stopWatching();
    }
  }
}
