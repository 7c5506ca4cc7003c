package io.github.repeatguard.spring.replay;

import static org.springframework.web.context.request.RequestAttributes.SCOPE_REQUEST;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/**
 * Carries kept JSON past a Spring MVC handler whose return type cannot hold it. The handler returns
 * an empty object of that type, and this puts the JSON in its place before the application's own
 * advice sees the body.
 */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
final class KeptJsonAdvice implements ResponseBodyAdvice<Object> {
  private static final String ATTRIBUTE = KeptJsonAdvice.class.getName();
  private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

  private record Kept(Object standIn, Object json) {}

  /** Returns whether Spring MVC has chosen this method for the current thread's request. */
  static boolean isAnswering(Method handler) {
    RequestAttributes request = RequestContextHolder.getRequestAttributes();
    return request != null
        && request.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE, SCOPE_REQUEST)
            instanceof HandlerMethod chosen
        && chosen.getMethod().equals(handler);
  }

  /** Null would not do: for null, a handler with {@code @ResponseStatus} sends no body. */
  static Object standInFor(Object json, Class<?> declared) {
    Kept kept = new Kept(emptyInstanceOf(declared), json);
    RequestContextHolder.currentRequestAttributes().setAttribute(ATTRIBUTE, kept, SCOPE_REQUEST);
    return kept.standIn();
  }

  private static Object emptyInstanceOf(Class<?> type) {
    if (type.isArray()) {
      return Array.newInstance(type.getComponentType(), 0);
    } else if (!Modifier.isAbstract(type.getModifiers())) {
      return OBJENESIS.newInstance(type);
    } else if (type.isSealed()) {
      return emptyInstanceOf(type.getPermittedSubclasses()[0]);
    }
    ProxyFactory proxy = new ProxyFactory();
    proxy.setTargetClass(type);
    proxy.setProxyTargetClass(true);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              if (ReflectionUtils.isToStringMethod(call.getMethod())) {
                return "a replayed result";
              }
              throw new IllegalStateException("Only the JSON of this replayed result was kept");
            });
    return proxy.getProxy();
  }

  @Override
  public boolean supports(MethodParameter returned, Class<? extends HttpMessageConverter<?>> by) {
    return true;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a stand-in has no content to compare
  public @Nullable Object beforeBodyWrite(
      @Nullable Object body,
      MethodParameter returned,
      MediaType type,
      Class<? extends HttpMessageConverter<?>> converter,
      ServerHttpRequest request,
      ServerHttpResponse response) {
    return request instanceof ServletServerHttpRequest servlet
            && servlet.getServletRequest().getAttribute(ATTRIBUTE) instanceof Kept kept
            && kept.standIn() == body
        ? kept.json()
        : body;
  }
}
