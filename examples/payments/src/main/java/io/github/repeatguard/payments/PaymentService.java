package io.github.repeatguard.payments;

import io.github.repeatguard.spring.RepeatGuardCustomizer;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.JdbcUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Starts the service, and says who may call what. */
@SpringBootApplication
public class PaymentService {
  public static void main(String[] args) {
    SpringApplication.run(PaymentService.class, args);
  }

  @Bean
  RepeatGuardCustomizer aDeclinedCardLeavesNothing() {
    return guard -> guard.policy(p -> p.withFreeOnFailure(e -> e instanceof Gateway.Declined));
  }

  @Bean
  UserDetailsService users(DataSource database) {
    return new JdbcUserDetailsManager(database);
  }

  @Bean
  SecurityFilterChain access(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(
            requests -> {
              requests.requestMatchers("/actuator/health", "/error").permitAll();
              requests.requestMatchers("/actuator/**").hasRole("OPERATOR");
              requests.requestMatchers("/gateway/**").hasRole("GATEWAY");
              requests.anyRequest().hasRole("CUSTOMER");
            })
        .httpBasic(Customizer.withDefaults())
        .sessionManagement(s -> s.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .csrf(csrf -> csrf.disable()) // the clients are programs, not browsers
        .build();
  }
}
