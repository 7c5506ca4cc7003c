package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.filter.FilterBuilder;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import io.github.repeatguard.spring.RepeatGuardFilterCustomizer;
import io.github.repeatguard.spring.RepeatGuardProperties;
import io.github.repeatguard.spring.RequestCaller;
import io.github.repeatguard.spring.tenant.Tenants;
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
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.servlet.DispatcherServlet;

/** Callers, refusals and the filter, each where the application has what it needs. */
@Configuration(proxyBeanMethods = false)
@Import(ReactiveConfiguration.class)
public class WebConfiguration {
  /** Reads {@code yes}, {@code on} and {@code "true "} as Spring reads any other flag. */
  static final class FilterEnabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return context
          .getEnvironment()
          .getProperty("repeatguard.filter.enabled", Boolean.class, false);
    }
  }

  WebConfiguration() {}

  /** Sets the properties that both filters have. */
  static <B extends FilterBuilder<?, B>> B configured(B builder, RepeatGuardProperties properties) {
    RepeatGuardProperties.Filter settings = properties.filter();
    if (!settings.methods().isEmpty()) {
      builder.methods(settings.methods().toArray(String[]::new));
    }
    return builder
        .include(settings.includePaths().toArray(String[]::new))
        .exclude(settings.excludePaths().toArray(String[]::new))
        .requireKeyPaths(settings.requireKeyPaths().toArray(String[]::new))
        .identityHeaders(properties.identityHeaders().toArray(String[]::new));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Servlet {
    @Bean
    Callers repeatGuardServletCallers(
        ApplicationContext context,
        ObjectProvider<RequestCaller> custom,
        RepeatGuardProperties properties) {
      return new ServletCallers(
          SignedInUser.callers(context.getClassLoader()),
          custom.getIfAvailable(),
          Sender.headerNames(properties.identityHeaders()));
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
          configured(RepeatGuardFilter.builder(guard), properties)
              .formTokenPaths(settings.formTokenPaths().toArray(String[]::new))
              .onRefusal(refusals);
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
    HandlerFailures repeatGuardHandlerFailures() {
      return new HandlerFailures();
    }

    @Bean
    HandlerEntry repeatGuardHandlerEntry(BeanFactory beans, Tenants tenants) {
      return new HandlerEntry(new MvcRoutes(beans), tenants);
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
