package io.github.repeatguard.spring.replay;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds what replays need under Spring MVC. The auto-configuration imports it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
public final class ReplayConfiguration {
  static final String MVC_ADVICE = "repeatGuardKeptJsonAdvice";

  ReplayConfiguration() {}

  @Bean(MVC_ADVICE)
  KeptJsonAdvice keptJsonAdvice() {
    return new KeptJsonAdvice();
  }
}
