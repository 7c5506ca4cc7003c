package io.github.repeatguard.examples.api;

import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class OrderApi {
  record Order(UUID id, String item) {}

  @PostMapping("/orders")
  Order place(@RequestParam String item) {
    return new Order(UUID.randomUUID(), item); // your work goes here
  }

  @Bean
  SecurityFilterChain signIn(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .httpBasic(Customizer.withDefaults())
        .csrf(csrf -> csrf.disable()) // the clients are programs, not browsers
        .build();
  }

  public static void main(String[] args) {
    SpringApplication.run(OrderApi.class, args);
  }
}
