package io.github.repeatguard.spring;

import io.github.repeatguard.Listener;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.Transactions;
import io.github.repeatguard.spring.advice.AdviceConfiguration;
import io.github.repeatguard.spring.listener.ListenerConfiguration;
import io.github.repeatguard.spring.operations.OperationsConfiguration;
import io.github.repeatguard.spring.replay.ReplayConfiguration;
import io.github.repeatguard.spring.store.ChosenStore;
import io.github.repeatguard.spring.store.LinkErrors;
import io.github.repeatguard.spring.store.Migrations;
import io.github.repeatguard.spring.store.StoreChoice;
import io.github.repeatguard.spring.tenant.Tenants;
import io.github.repeatguard.spring.transaction.TransactionConfiguration;
import io.github.repeatguard.spring.web.WebConfiguration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Gives an application its {@link RepeatGuard} bean, and applies {@link RepeatGuarded}. */
@AutoConfiguration
@EnableConfigurationProperties(RepeatGuardProperties.class)
@Import({
  AdviceConfiguration.class,
  ListenerConfiguration.class,
  Migrations.class,
  OperationsConfiguration.class,
  ReplayConfiguration.class,
  Tenants.class,
  TransactionConfiguration.class,
  WebConfiguration.class
})
public final class RepeatGuardAutoConfiguration {
  RepeatGuardAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnMissingBean(RepeatGuard.class)
  static class GuardConfiguration {
    @Bean(ChosenStore.BEAN)
    ChosenStore repeatGuardStore(
        RepeatGuardProperties properties,
        ConfigurableListableBeanFactory beans,
        Environment environment) {
      return new StoreChoice(properties, beans, environment).choose();
    }

    /** Never lazy, so that a missing store stops start-up and not the first request. */
    @Bean
    @Lazy(false)
    RepeatGuard repeatGuard(
        ChosenStore store,
        RepeatGuardProperties properties,
        Environment environment,
        ObjectProvider<Transactions> transactions,
        ObjectProvider<Listener> listeners,
        ObjectProvider<RepeatGuardCustomizer> customizers) {
      RepeatGuard.Builder builder = RepeatGuard.builder().settings(environment::getProperty);
      String application = environment.getProperty("spring.application.name", "");
      if (properties.namespace().isBlank() && !application.isBlank()) {
        builder.namespace(Namespaces.of(application));
      }
      store.applyTo(builder);
      transactions.ifAvailable(builder::transactions);
      listeners.orderedStream().forEach(builder::listener);
      customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
      try {
        return builder.build();
      } catch (LinkageError e) {
        throw LinkErrors.explain(e);
      }
    }
  }
}
