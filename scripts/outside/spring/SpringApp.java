package org.example;

import io.github.repeatguard.RepeatGuarded;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The starter with nothing but a provider and a URL. */
@SpringBootApplication
public class SpringApp {
  private int charges;

  @RepeatGuarded(replay = true)
  public int pay(String order) {
    return ++charges;
  }

  public static void main(String[] args) {
    try (ConfigurableApplicationContext context = SpringApplication.run(SpringApp.class, args)) {
      SpringApp app = context.getBean(SpringApp.class);
      System.out.println("charges " + app.pay("tea") + " " + app.pay("tea"));
    }
  }
}
