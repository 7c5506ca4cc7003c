package io.github.repeatguard.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.StoreException;
import java.sql.Connection;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.transaction.annotation.Transactional;

/**
 * A Spring Boot application that books a payment for each Kafka message. Its first argument names
 * the listener to run, and the others are Boot's. Each line that it prints is a {@link Tally}.
 */
@EnableAutoConfiguration
@Import({Bookkeeper.Listeners.class, Bookkeeper.Meter.class})
final class Bookkeeper {
  /** Each of these names a listener, its consumer group and its topic. */
  static final String SINGLE = "single";

  static final String BATCH = "batch";

  private Bookkeeper() {}

  /** On any command, the consumer leaves its group in good order and joins it again. */
  public static void main(String[] args) throws Exception {
    MessageListenerContainer container =
        requireNonNull(
            SpringApplication.run(Bookkeeper.class, args)
                .getBean(KafkaListenerEndpointRegistry.class)
                .getListenerContainer(args[0]));
    container.start();
    Commands.serve(
        words -> {
          container.stop();
          container.start();
          return Tally.NONE;
        });
  }

  static class Listeners {
    private final JdbcTemplate sql;

    Listeners(JdbcTemplate sql) {
      this.sql = sql;
    }

    @KafkaListener(id = SINGLE, topics = SINGLE, autoStartup = "false")
    @Transactional
    @RepeatGuarded(id = "#payment")
    public void book(String payment) {
      insert(payment);
    }

    @KafkaListener(id = BATCH, topics = BATCH, autoStartup = "false", batch = "true")
    @Transactional
    @RepeatGuarded(id = "#item")
    public void bookAll(List<String> payments) {
      payments.forEach(this::insert);
    }

    private void insert(String payment) {
      sql.execute((Connection db) -> PaymentLedger.insert(db, Integer.parseInt(payment)));
    }
  }

  /** Boot gives this to every container, and the starter to the guard. It sees duplicates too. */
  static final class Meter
      implements RecordInterceptor<Object, Object>, BatchInterceptor<Object, Object>, Listener {
    // One consumer thread runs at a time.
    private volatile long callBegan;

    @Override
    public ConsumerRecord<Object, Object> intercept(
        ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
      callBegan = System.nanoTime();
      return record;
    }

    @Override
    public ConsumerRecords<Object, Object> intercept(
        ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
      callBegan = System.nanoTime();
      return records;
    }

    @Override
    public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
      report(1, record);
    }

    @Override
    public void success(
        ConsumerRecords<Object, Object> records, Consumer<Object, Object> consumer) {
      report(records.count(), records.iterator().next());
    }

    @Override
    public void onStoreFailure(Key key, StoreException failure) {
      System.out.println(new Tally(0, 1, 0, 0));
    }

    private void report(int messages, ConsumerRecord<?, ?> first) {
      long call = NANOSECONDS.toMillis(System.nanoTime() - callBegan);
      long wait = System.currentTimeMillis() - first.timestamp();
      System.out.println(new Tally(messages, 0, call, wait));
    }
  }
}
