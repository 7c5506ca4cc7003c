package io.github.repeatguard.spring;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import jakarta.servlet.DispatcherType;
import java.util.EnumSet;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.servlet.DispatcherServlet;

/** Callers, refusals and the filter, each where the application has what it needs. */
@Configuration(proxyBeanMethods = false)
class WebConfiguration {
  /** Reads {@code yes}, {@code on} and {@code "true "} as Spring reads any other flag. */
  static final class FilterEnabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return context
          .getEnvironment()
          .getProperty("repeatguard.filter.enabled", Boolean.class, false);
    }
  }

  @Bean
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  Callers repeatGuardReactiveCallers() {
    return new Callers.Reactive();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Servlet {
    @Bean
    Callers repeatGuardServletCallers(
        ApplicationContext context, ObjectProvider<RequestCaller> custom) {
      return new ServletCallers(
          Callers.signedIn(context.getClassLoader()), custom.getIfAvailable());
    }

    @Bean
    @ConditionalOnMissingBean
    Refusal.Handler repeatGuardRefusalHandler() {
      return (refusal, request, response) -> refusal.send(response);
    }

    @Bean
    @Conditional(FilterEnabled.class)
    FilterRegistrationBean<RepeatGuardFilter> repeatGuardFilter(
        RepeatGuard guard,
        RepeatGuardProperties properties,
        Refusal.Handler refusals,
        ObjectProvider<RequestCaller> caller,
        ObjectProvider<RepeatGuardFilterCustomizer> customizers) {
      RepeatGuardProperties.Filter settings = properties.filter();
      RepeatGuardFilter.Builder builder =
          RepeatGuardFilter.builder(guard)
              .include(settings.includePaths().toArray(String[]::new))
              .exclude(settings.excludePaths().toArray(String[]::new))
              .formTokenPaths(settings.formTokenPaths().toArray(String[]::new))
              .requireKeyPaths(settings.requireKeyPaths().toArray(String[]::new))
              .onRefusal(refusals);
      if (!settings.methods().isEmpty()) {
        builder.methods(settings.methods().toArray(String[]::new));
      }
      caller.ifAvailable(custom -> builder.caller(custom::nameOf));
      customizers.orderedStream().forEach(customizer -> customizer.customize(builder));

      FilterRegistrationBean<RepeatGuardFilter> filter =
          new FilterRegistrationBean<>(builder.build());
      filter.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
      Integer order = settings.order();
      // Last of all, so that it is behind whatever signs the user in, not only Spring Security.
      filter.setMatchAfter(order == null);
      filter.setOrder(order == null ? Ordered.LOWEST_PRECEDENCE : order);
      return filter;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(DispatcherServlet.class)
  static class Mvc {
    @Bean
    Refusals repeatGuardRefusals(ApplicationContext context, Refusal.Handler handler) {
      return new Refusals(context, handler);
    }

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    RepeatGuardFilterCustomizer repeatGuardMvcRoutes(BeanFactory beans, Refusal.Handler handler) {
      MvcRoutes routes = new MvcRoutes(beans);
      return builder -> {
        if (MvcRoutes.existIn(beans)) {
          builder.skipDigestWhen(routes::isLeftToAnnotation);
          builder.onRefusal(
              (refusal, request, response) -> {
                if (routes.allowOrigin(request, response)) {
                  handler.refuse(refusal, request, response);
                }
              });
        }
      };
    }
  }
}
