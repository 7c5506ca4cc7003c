package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic with a partition for each consumer, which is read by the group of the same name. */
final class PaymentTopic implements AutoCloseable {
  private static final int SENT_TWICE_ONE_IN = 5;

  private final String name;
  private final Admin admin;
  private final Producer<String, String> producer;
  private int payments;
  private int records;

  PaymentTopic(KafkaServer kafka, String name) {
    Map<String, Object> settings = Map.of("bootstrap.servers", kafka.address());
    this.name = name;
    this.admin = Admin.create(settings);
    this.producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** Sends payments until there have been so many, and returns how many records that took. */
  int sendUpTo(int total) {
    int before = records;
    for (; payments < total; payments++) {
      send(payments);
      if (payments % SENT_TWICE_ONE_IN == 0) {
        // The copy goes to the other consumer, so that the two race for its key.
        send(payments + 1);
      }
    }
    return records - before;
  }

  /** Returns whether every consumer is in the group and has a partition. */
  boolean isShared() throws ExecutionException, InterruptedException {
    return admin.describeConsumerGroups(List.of(name)).all().get().values().stream()
            .map(ConsumerGroupDescription::members)
            .flatMap(members -> members.stream())
            .filter(member -> !member.assignment().topicPartitions().isEmpty())
            .count()
        == Bookkeepers.COUNT;
  }

  /** Returns whether the group has committed every record, so that none will come again. */
  boolean isConsumed() throws ExecutionException, InterruptedException {
    return admin
            .listConsumerGroupOffsets(name)
            .partitionsToOffsetAndMetadata()
            .get()
            .values()
            .stream()
            .mapToLong(OffsetAndMetadata::offset)
            .sum()
        == records;
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
  }

  private void send(int turn) {
    var unused =
        producer.send(new ProducerRecord<>(name, turn % Bookkeepers.COUNT, null, "" + payments));
    records++;
  }
}
