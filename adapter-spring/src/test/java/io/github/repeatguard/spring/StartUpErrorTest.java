package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static io.github.repeatguard.spring.Contexts.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.repeatguard.RepeatGuarded;
import jakarta.annotation.PostConstruct;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.core.Ordered;
import org.springframework.http.ResponseEntity;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class StartUpErrorTest {
  static class Private {
    @RepeatGuarded
    @SuppressWarnings("UnusedMethod") // it is here to be refused
    private void pay() {}
  }

  static class Static {
    @RepeatGuarded
    public static void pay() {}
  }

  static class FinalMethod {
    @RepeatGuarded
    public final void pay() {}
  }

  static final class FinalClass {
    @RepeatGuarded
    public void pay() {}
  }

  static class FinalWithInterface implements Runnable {
    @RepeatGuarded
    public final void pay() {}

    @Override
    public void run() {}
  }

  static class Lifecycle {
    @RepeatGuarded
    @PostConstruct
    public void pay() {}
  }

  interface Returns<T> {
    @RepeatGuarded
    default T pay() {
      return null;
    }
  }

  static class Reactive implements Returns<Flux<String>> {}

  static class ReactiveBody implements Returns<Mono<ResponseEntity<Flux<String>>>> {}

  static class Deferred implements Returns<DeferredResult<String>> {}

  static class Called implements Returns<Callable<String>> {}

  static class Streamed implements Returns<ResponseEntity<StreamingResponseBody>> {}

  static class BadWindow {
    @RepeatGuarded(window = "soon")
    public void pay() {}
  }

  static class NoMapper {
    @RepeatGuarded(replay = true)
    public List<String> pay() {
      return List.of();
    }
  }

  static class Untyped {
    @RepeatGuarded(replay = true)
    public Object pay() {
      return "";
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Private.class, "private"),
        arguments(Static.class, "static"),
        arguments(FinalMethod.class, "remove final"),
        arguments(FinalClass.class, "remove final"),
        arguments(FinalWithInterface.class, "remove final"),
        arguments(Lifecycle.class, "lifecycle"),
        arguments(Reactive.class, "Flux"),
        arguments(ReactiveBody.class, "Flux"),
        arguments(Deferred.class, "DeferredResult"),
        arguments(Called.class, "Callable"),
        arguments(Streamed.class, "StreamingResponseBody"),
        arguments(BadWindow.class, "soon"),
        arguments(NoMapper.class, "Jackson mapper"),
        arguments(Untyped.class, "no codec"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void anAnnotationThatCannotTakeEffectStopsStartUp(Class<?> bean, String reason) {
    assertThat(failureOf(IN_MEMORY.withBean(bean))).contains(bean.getName() + ".pay", reason);
  }

  @ParameterizedTest
  @ValueSource(classes = {Private.class, NoMapper.class})
  <T> void soDoesOneOnALazyBean(Class<T> bean) {
    assertThat(
            failureOf(
                IN_MEMORY.withBean(
                    bean, () -> BeanUtils.instantiateClass(bean), lazy -> lazy.setLazyInit(true))))
        .contains(bean.getName() + ".pay");
  }

  static class Service implements Runnable {
    @RepeatGuarded
    public void pay() {}

    @Override
    public void run() {}
  }

  @Test
  void soDoesOneThatAnInterfaceProxyLacks() {
    assertThat(
            failureOf(
                IN_MEMORY
                    .withPropertyValues("spring.aop.proxy-target-class=false")
                    .withBean(Service.class)))
        .contains("Service.pay", "proxy-target-class=true");
  }

  record Eager(Service service) implements BeanPostProcessor, Ordered {
    @Override
    public int getOrder() {
      return 0;
    }
  }

  @Test
  void soDoesOneOnABeanThatIsCreatedTooEarlyForAProxy() {
    assertThat(failureOf(IN_MEMORY.withBean(Service.class).withBean(Eager.class)))
        .contains("Service.pay", "@Lazy");
  }

  static class Shared {
    @RepeatGuarded(perCaller = false)
    public void pay(String user) {}
  }

  @Test
  void underWebFluxOnlyKeysThatNeedNoCallerAreAllowed() {
    ReactiveWebApplicationContextRunner reactive =
        new ReactiveWebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(RepeatGuardAutoConfiguration.class))
            .withPropertyValues("repeatguard.provider=in-memory");
    reactive
        .withBean(AnnotationTest.OtherShop.class)
        .run(context -> assertThat(context).getFailure().hasMessageContaining("WebFlux"));
    reactive.withBean(Shared.class).run(context -> assertThat(context).hasNotFailed());
  }
}
