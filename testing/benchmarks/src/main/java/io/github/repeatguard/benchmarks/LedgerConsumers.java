package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuarded;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;
import org.springframework.integration.metadata.ConcurrentMetadataStore;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.transaction.annotation.Transactional;

/** A Spring Boot application that books a payment for each Kafka message, in six ways. */
@EnableAutoConfiguration
@Import(LedgerConsumers.Listeners.class)
final class LedgerConsumers {
  static final String UNGUARDED = "unguarded";
  static final String METADATA_STORE = "metadata-store";
  static final String GUARDED = "guarded";

  /** A topic's name is one of the above, and then one of these. */
  static final String SINGLE = "-single";

  static final String BATCH = "-batch";

  private volatile CountDownLatch unhandled = new CountDownLatch(0);

  @Bean
  ConcurrentMetadataStore metadataStore(DataSource pool) {
    return new JdbcMetadataStore(pool);
  }

  /**
   * The metadata store is asked inside the listener's transaction. That spares it a commit of its
   * own, and gives it the same guarantee as the guard.
   */
  static class Listeners {
    private static final String INSERT = "INSERT INTO payments (order_id, cents) VALUES (?, 995)";

    private final JdbcTemplate sql;
    private final ConcurrentMetadataStore seen;

    Listeners(JdbcTemplate sql, ConcurrentMetadataStore seen) {
      this.sql = sql;
      this.seen = seen;
    }

    @KafkaListener(id = UNGUARDED + SINGLE, topics = UNGUARDED + SINGLE)
    @Transactional
    public void unguarded(String order) {
      sql.update(INSERT, order);
    }

    @KafkaListener(id = METADATA_STORE + SINGLE, topics = METADATA_STORE + SINGLE)
    @Transactional
    public void asking(String order) {
      if (isNew(order)) {
        sql.update(INSERT, order);
      }
    }

    @KafkaListener(id = GUARDED + SINGLE, topics = GUARDED + SINGLE)
    @Transactional
    @RepeatGuarded(id = "#order")
    public void guarded(String order) {
      sql.update(INSERT, order);
    }

    @KafkaListener(id = UNGUARDED + BATCH, topics = UNGUARDED + BATCH, batch = "true")
    @Transactional
    public void unguardedBatch(List<String> orders) {
      insertAll(orders);
    }

    @KafkaListener(id = METADATA_STORE + BATCH, topics = METADATA_STORE + BATCH, batch = "true")
    @Transactional
    public void askingBatch(List<String> orders) {
      insertAll(orders.stream().filter(this::isNew).toList());
    }

    @KafkaListener(id = GUARDED + BATCH, topics = GUARDED + BATCH, batch = "true")
    @Transactional
    @RepeatGuarded(id = "#item")
    public void guardedBatch(List<String> orders) {
      insertAll(orders);
    }

    private boolean isNew(String order) {
      return seen.putIfAbsent(order, "") == null;
    }

    private void insertAll(List<String> orders) {
      sql.batchUpdate(INSERT, orders.stream().map(order -> new Object[] {order}).toList());
    }
  }

  /** Boot gives this to every container. It sees duplicates too, which no guarded method does. */
  @Bean
  RecordInterceptor<Object, Object> recordCounter() {
    return new RecordInterceptor<>() {
      @Override
      public ConsumerRecord<Object, Object> intercept(
          ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
        return record;
      }

      @Override
      public void success(
          ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
        countDown(1);
      }
    };
  }

  @Bean
  BatchInterceptor<Object, Object> batchCounter() {
    return new BatchInterceptor<>() {
      @Override
      public ConsumerRecords<Object, Object> intercept(
          ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
        return records;
      }

      @Override
      public void success(
          ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
        countDown(records.count());
      }
    };
  }

  /** Returns a latch that opens once so many more messages have been handled and committed. */
  CountDownLatch expect(int messages) {
    unhandled = new CountDownLatch(messages);
    return unhandled;
  }

  private void countDown(int messages) {
    for (int i = 0; i < messages; i++) {
      unhandled.countDown();
    }
  }
}
