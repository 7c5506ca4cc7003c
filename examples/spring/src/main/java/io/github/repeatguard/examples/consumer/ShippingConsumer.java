package io.github.repeatguard.examples.consumer;

import io.github.repeatguard.RepeatGuarded;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.transaction.annotation.Transactional;

@SpringBootApplication
public class ShippingConsumer {
  private final JdbcTemplate db;

  ShippingConsumer(JdbcTemplate db) {
    this.db = db;
  }

  @KafkaListener(topics = "orders")
  @Transactional
  @RepeatGuarded(id = "#orderId")
  public void ship(String orderId) {
    db.update("INSERT INTO shipment VALUES (?)", orderId);
    System.out.println("Shipping " + orderId);
  }

  public static void main(String[] args) {
    SpringApplication.run(ShippingConsumer.class, args);
  }
}
