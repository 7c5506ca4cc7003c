package io.github.repeatguard.spring.operations;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spring.RepeatGuardCustomizer;
import io.github.repeatguard.spring.RepeatGuardProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.web.servlet.DispatcherServlet;

/** Metrics, traces, health and the endpoint, each only where its library is on the class path. */
@Configuration(proxyBeanMethods = false)
@Import(HealthConfiguration.class)
public class OperationsConfiguration {
  OperationsConfiguration() {}

  @Bean
  OperationTags repeatGuardOperationTags(ObjectProvider<CurrentRoute> route) {
    return new OperationTags(route.getIfAvailable(() -> () -> null));
  }

  /** Without a registry there is no listener, and so no cost for a call. */
  @Bean
  RepeatGuardCustomizer repeatGuardObservations(
      ObjectProvider<ObservationRegistry> registry, OperationTags tags) {
    return builder -> registry.ifUnique(found -> builder.listener(new Observations(found, tags)));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metered {
    @Bean
    RepeatGuardCustomizer repeatGuardMetrics(
        ObjectProvider<MeterRegistry> registry,
        ObjectProvider<ObservationRegistry> observations,
        OperationTags tags) {
      return builder ->
          registry.ifUnique(
              found -> {
                builder.listener(new Metrics(found, tags));
                if (observations.getIfUnique() == null) {
                  // It observes nothing, but notes each request's route.
                  builder.listener(new Observations(ObservationRegistry.NOOP, tags));
                }
              });
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(DispatcherServlet.class)
  static class Mvc {
    @Bean
    MvcRoute repeatGuardCurrentRoute(ListableBeanFactory beans) {
      return new MvcRoute(beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class WebFlux {
    @Bean
    ReactiveTracing repeatGuardReactiveTracing(ListableBeanFactory beans) {
      return new ReactiveTracing(beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebEndpoint.class)
  static class Actuator {
    @Bean
    GuardEndpoint repeatGuardEndpoint(
        ObjectProvider<RepeatGuard> guard, RepeatGuardProperties properties) {
      return new GuardEndpoint(
          guard::getObject,
          new IdempotentKeys(properties.identityHeaders()),
          properties.endpoint().writeRole().strip());
    }
  }
}
