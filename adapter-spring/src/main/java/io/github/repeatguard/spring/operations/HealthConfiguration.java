package io.github.repeatguard.spring.operations;

import io.github.repeatguard.RepeatGuard;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator, in the types of whichever Boot is on the class path. */
@Configuration(proxyBeanMethods = false)
class HealthConfiguration {
  private static final String HEALTH_ENABLED =
      "'${management.health.repeatguard.enabled:${management.health.defaults.enabled:true}}'"
          + ".trim().equalsIgnoreCase('true')";

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnExpression(HEALTH_ENABLED)
  static class Boot3Health {
    @Bean
    @ConditionalOnMissingBean(name = "repeatguardHealthIndicator")
    org.springframework.boot.actuate.health.HealthIndicator repeatguardHealthIndicator(
        RepeatGuard guard) {
      return new org.springframework.boot.actuate.health.AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(
            org.springframework.boot.actuate.health.Health.Builder health) {
          guard.ping();
          health.up();
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnExpression(HEALTH_ENABLED)
  static class Boot4Health {
    @Bean
    @ConditionalOnMissingBean(name = "repeatguardHealthIndicator")
    HealthIndicator repeatguardHealthIndicator(RepeatGuard guard) {
      return new AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(Health.Builder health) {
          guard.ping();
          health.up();
        }
      };
    }
  }
}
