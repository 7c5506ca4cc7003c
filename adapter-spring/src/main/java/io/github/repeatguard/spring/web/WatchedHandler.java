package io.github.repeatguard.spring.web;

import io.github.repeatguard.http.internal.response.RequestClaim;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.MessageSource;
import org.springframework.core.KotlinDetector;
import org.springframework.web.method.HandlerMethod;
import reactor.core.publisher.Mono;

/**
 * A WebFlux handler that reports what it commits and throws. WebFlux passes an exception straight
 * to an {@code ExceptionHandler} and has no hook between the two, so the one call goes through a
 * proxy.
 */
final class WatchedHandler extends HandlerMethod {
  private final Object controller;

  private WatchedHandler(HandlerMethod onProxy, Object controller) {
    super(onProxy);
    this.controller = controller;
  }

  /**
   * Returns the handler as it is if no proxy can intercept it, or it suspends and so never throws.
   */
  static HandlerMethod of(
      HandlerMethod handler,
      MessageSource messages,
      @Nullable RequestClaim claim,
      Consumer<Throwable> failed) {
    Method method = handler.getMethod();
    if ((method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) != 0
        || Modifier.isFinal(handler.getBeanType().getModifiers())
        || handler.getBeanType().isSealed()
        || KotlinDetector.isSuspendingFunction(method)) {
      return handler;
    }
    ProxyFactory proxy = new ProxyFactory();
    proxy.setTarget(handler.getBean());
    proxy.setProxyTargetClass(true);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              if (claim != null) {
                claim.startWatching();
              }
              try {
                Object result = call.proceed();
                // The error of a Mono<Void> that writes the response itself goes the same way.
                return result instanceof Mono<?> later && method.getReturnType() == Mono.class
                    ? later.doOnError(failed)
                    : result;
              } catch (Throwable failure) {
                failed.accept(failure);
                throw failure;
              } finally {
                if (claim != null) {
                  claim.stopWatching();
                }
              }
            });
    HandlerMethod onProxy =
        new HandlerMethod(
            proxy.getProxy(handler.getBeanType().getClassLoader()), method, messages) {};
    return new WatchedHandler(onProxy.createWithValidateFlags(), handler.getBean());
  }

  /** The controller's other methods, which may be private, are called on the controller itself. */
  @Override
  public Object getBean() {
    return controller;
  }
}
