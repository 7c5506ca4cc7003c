package io.github.repeatguard.spring.web;

import io.github.repeatguard.Key;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.internal.method.Caller;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.web.method.HandlerMethod;

/**
 * An HTTP request, on either web stack.
 *
 * @param handler what Spring has mapped the request to, if it has
 */
record RequestOrigin(Sender sender, Caller caller, @Nullable Object handler) implements Origin {
  /** Asks for the caller now, since a Mono's work may outlive the request and its session. */
  RequestOrigin(Sender sender, @Nullable Object handler) {
    this(sender, sender.caller(), handler);
  }

  @Override
  public @Nullable String idempotencyKey() {
    return sender.head().idempotencyKey();
  }

  @Override
  public Key idempotentKey(String operation, Object... content) {
    return sender.idempotentKey(operation, content);
  }

  @Override
  public Key own(Key key) {
    return sender.withHeaders(Origin.super.own(key));
  }

  @Override
  public boolean isHandledBy(Method method) {
    if (!(handler instanceof HandlerMethod mapped)) {
      return false;
    }
    Class<?> type = mapped.getBeanType();
    return method.getDeclaringClass().isAssignableFrom(type)
        && AopUtils.getMostSpecificMethod(method, type)
            .equals(AopUtils.getMostSpecificMethod(mapped.getMethod(), type));
  }
}
