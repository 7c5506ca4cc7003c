package io.github.repeatguard.spring.transaction;

import io.github.repeatguard.Transactions;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.spring.store.ChosenStore;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Makes the guard join or follow the application's transactions. Only the starter imports it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(TransactionSynchronizationManager.class)
public final class TransactionConfiguration {
  private static final String BEAN = "repeatGuardTransactions";

  TransactionConfiguration() {}

  /**
   * A store with a URL of its own is never joined, since the application may have no rights there.
   */
  @Bean(BEAN)
  Transactions repeatGuardTransactions(Environment environment) {
    return new SpringTransactions(
        environment.getProperty("repeatguard.url", "").isBlank()
            && environment.getProperty("repeatguard.jdbc.join", Boolean.class, true));
  }

  @Bean
  static BeanPostProcessor repeatGuardManagerListeners() {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager
            && bean instanceof PlatformTransactionManager) {
          // The manager's own collection may be immutable.
          List<TransactionExecutionListener> listeners =
              new ArrayList<>(manager.getTransactionExecutionListeners());
          listeners.removeIf(ManagerListener.class::isInstance);
          listeners.add(new ManagerListener(manager));
          manager.setTransactionExecutionListeners(listeners);
        }
        return bean;
      }
    };
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(R2dbcTransactionManager.class)
  static class R2dbc {
    @Bean
    static BeanPostProcessor repeatGuardR2dbcCommits() {
      return new BeanPostProcessor() {
        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
          if (bean instanceof R2dbcTransactionManager manager) {
            WatchedConnections.installIn(manager);
          }
          return bean;
        }
      };
    }
  }

  /** A guard that ignores transactions marks rolled-back work as done, and drops its retry. */
  @Bean
  SmartInitializingSingleton repeatGuardTransactionCheck(ConfigurableListableBeanFactory beans) {
    return () -> {
      if (beans.getBeanNamesForType(PlatformTransactionManager.class).length > 0
          && !beans.containsBean(ChosenStore.BEAN)
          && beans.getDependentBeans(BEAN).length == 0) {
        Log.warn(
            "The application's own RepeatGuard bean does not follow transactions. Inject the"
                + " Transactions bean and give it to the builder, or use a RepeatGuardCustomizer.");
      }
    };
  }
}
