package io.github.repeatguard.spring.listener;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spring.advice.BeanMethod;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationListener;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaUtils;

/** The records of a {@code @KafkaListener}. */
final class KafkaSource implements Source {
  private static final ThreadLocal<KafkaMessageListenerContainer<?, ?>> CONTAINER =
      new ThreadLocal<>();

  /** Learns each consumer thread's container, from the events that the thread publishes. */
  static final class Containers implements ApplicationListener<KafkaEvent> {
    @Override
    public void onApplicationEvent(KafkaEvent event) {
      if (event instanceof ConsumerStartingEvent
          && event.getSource() instanceof KafkaMessageListenerContainer<?, ?> container) {
        CONTAINER.set(container);
      } else if (event instanceof ConsumerStoppedEvent) {
        CONTAINER.remove();
      }
    }
  }

  private final boolean batches;

  KafkaSource(BeanMethod method, MergedAnnotation<?> listener) {
    this.batches =
        Listeners.deliversBatches(
            method,
            listener,
            "kafkaListenerContainerFactory",
            factory ->
                factory instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> kafka
                    && Boolean.TRUE.equals(kafka.isBatchListener()));
  }

  @Override
  public boolean deliversBatches() {
    return batches;
  }

  @Override
  public boolean hasIdentity(Class<?> type) {
    return ConsumerRecord.class.isAssignableFrom(type);
  }

  /** The timestamp tells a record from one at the same offset of a topic that was made anew. */
  @Override
  public @Nullable Object identityOf(@Nullable Object message) {
    return message instanceof ConsumerRecord<?, ?> record
        ? List.of(record.topic(), record.partition(), record.offset(), record.timestamp())
        : null;
  }

  @Override
  public String subscription() {
    return "kafka:" + requireNonNullElse(KafkaUtils.getConsumerGroupId(), "");
  }

  @Override
  public boolean isStopping() {
    KafkaMessageListenerContainer<?, ?> container = CONTAINER.get();
    return container != null && !container.isRunning();
  }

  /** A consumer that does not poll loses its partitions, so this polls and takes no records. */
  @Override
  public void keepAlive() {
    KafkaMessageListenerContainer<?, ?> container = CONTAINER.get();
    if (container == null) {
      return;
    }
    // Spring shows the consumer only to a method that declares it.
    Consumer<?, ?> consumer =
        (Consumer<?, ?>)
            requireNonNull(
                new DirectFieldAccessor(container).getPropertyValue("listenerConsumer.consumer"));
    Set<TopicPartition> paused = new HashSet<>(consumer.assignment());
    paused.removeAll(consumer.paused());
    consumer.pause(paused);
    try {
      // Partitions that are assigned during this poll are not paused yet.
      ConsumerRecords<?, ?> early = consumer.poll(Duration.ZERO);
      for (TopicPartition partition : early.partitions()) {
        consumer.seek(partition, early.records(partition).get(0).offset());
      }
    } finally {
      paused.retainAll(consumer.assignment());
      consumer.resume(paused);
    }
  }

  @Override
  public void acknowledge(@Nullable Object[] arguments) {
    Acknowledgment acknowledgment = Controls.find(Acknowledgment.class, arguments);
    if (acknowledgment != null) {
      acknowledgment.acknowledge();
    }
  }

  @Override
  public RuntimeException rejectPart(
      RuntimeException cause,
      @Nullable Object[] arguments,
      List<@Nullable Object> refused,
      int index) {
    return new BatchListenerFailedException("RepeatGuard cannot run this record", cause, index);
  }

  @Override
  public int blamedBy(Throwable failure, List<@Nullable Object> messages) {
    BatchListenerFailedException blame = blameIn(failure);
    if (blame == null) {
      return -1;
    } else if (blame.getRecord() == null) {
      return blame.getIndex() < messages.size() ? blame.getIndex() : -1;
    }
    return messages.stream().map(this::identityOf).toList().indexOf(identityOf(blame.getRecord()));
  }

  @Override
  public Throwable blaming(int index, Throwable failure) {
    BatchListenerFailedException blame = requireNonNull(blameIn(failure));
    if (blame.getRecord() != null || blame.getIndex() == index) {
      return failure;
    }
    String reason = String.valueOf(blame.getMessage()).replaceFirst(" @-\\d+$", "");
    Throwable translated = new BatchListenerFailedException(reason, blame.getCause(), index);
    translated.setStackTrace(blame.getStackTrace());
    return translated;
  }

  /** Spring's error handler also looks for it among the causes. */
  private static @Nullable BatchListenerFailedException blameIn(Throwable failure) {
    Set<Throwable> seen = new HashSet<>();
    for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (cause instanceof BatchListenerFailedException blame) {
        return blame;
      }
    }
    return null;
  }
}
