package io.github.repeatguard.spring.advice;

import io.github.repeatguard.spring.web.Callers;
import io.github.repeatguard.spring.web.Origin;
import io.github.repeatguard.spring.web.SubscriberOrigins;
import java.util.Optional;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Mono;

/**
 * A {@link PlainMethod} that returns a Mono, or suspends. Each subscription is a call, whose key is
 * made once its caller is known.
 */
final class MonoMethod implements Entrance {
  private final PlainMethod plain;
  private final Callers callers;
  private final Mono<Optional<Origin>> subscriber;

  MonoMethod(BeanMethod method) {
    ClassLoader loader = method.beans().getBeanClassLoader();
    Transactional.checkReactive(method);
    this.plain = new PlainMethod(method);
    this.callers = Callers.of(method.beans());
    this.subscriber = SubscriberOrigins.of(callers, loader).singleOptional();
  }

  @Override
  public Object enter(ProxyMethodInvocation invocation) {
    MonoCall call = new MonoCall(invocation);
    Served called = new Served(callers.current(), plain.tenant());
    return Mono.deferContextual(
        context -> {
          Served outer = context.<Served>getOrEmpty(Served.class).orElse(Served.NOBODY);
          String tenant = plain.tenant();
          return subscriber
              .map(origin -> called.or(new Served(origin.orElse(null), tenant)).or(outer))
              .flatMap(
                  served ->
                      call.run(() -> plain.callOf(invocation.getArguments(), served))
                          .contextWrite(inner -> inner.put(Served.class, served)));
        });
  }
}
