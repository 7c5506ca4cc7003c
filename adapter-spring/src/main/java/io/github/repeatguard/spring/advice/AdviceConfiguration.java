package io.github.repeatguard.spring.advice;

import io.github.repeatguard.RepeatGuarded;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Applies {@link RepeatGuarded} through the application's own proxies. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(AdviceConfiguration.ProxyCreator.class)
public class AdviceConfiguration {
  AdviceConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static GuardedBeans repeatGuardBeans() {
    return new GuardedBeans();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static GuardAdvisor repeatGuardAdvisor(GuardedBeans guarded) {
    return new GuardAdvisor(guarded);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static AdvisorOrder repeatGuardAdvisorOrder(GuardedBeans guarded) {
    return new AdvisorOrder(guarded);
  }

  @Bean(GuardShutdown.BEAN)
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static GuardShutdown repeatGuardShutdown(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new GuardShutdown(beans, environment);
  }

  static final class ProxyCreator implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry beans) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(beans);
    }
  }
}
