package io.github.repeatguard.benchmarks;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.repeatguard.testsupport.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Times Kafka listeners end to end: from sending some messages until the last one's row is
 * committed. Each listener has one partition and one thread, and Boot's defaults otherwise.
 */
final class ListenerCost {
  private static final String PEER = "JdbcMetadataStore";

  /** A kind of listener, how many messages it is sent at a time, and its goal against the peer. */
  private record Kind(String title, String topicSuffix, int messages, double target) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("single records, ", LedgerConsumers.SINGLE, 500, 1),
          new Kind("batches, ", LedgerConsumers.BATCH, 2_000, 2));

  private final Producer<String, String> producer;
  private final LedgerConsumers consumers;

  private ListenerCost(Producer<String, String> producer, LedgerConsumers consumers) {
    this.producer = producer;
    this.consumers = consumers;
  }

  static void run(Bench bench) throws Exception {
    try (KafkaServer kafka = new KafkaServer(1);
        SqlField field = new SqlField(bench.site, bench.server().url())) {
      field.createTables();
      Payments payments = new Payments(bench.site, field);
      try (Producer<String, String> producer = producer(kafka);
          ConfigurableApplicationContext application = application(bench, kafka)) {
        ListenerCost cost = new ListenerCost(producer, application.getBean(LedgerConsumers.class));
        for (Kind kind : KINDS) {
          cost.race(bench, kind, payments);
        }
      }
      field.clear(Contender.REPEATGUARD);
    }
  }

  private void race(Bench bench, Kind kind, Payments payments) throws Exception {
    String ours = kind.title() + Contender.REPEATGUARD;
    String peer = kind.title() + PEER;
    Turns turns = new Turns(bench, Part.LISTENERS, kind.messages(), payments::takeCount);
    turns.addExtra(kind.title() + Turns.UNGUARDED, through(LedgerConsumers.UNGUARDED, kind));
    turns.add(peer, through(LedgerConsumers.METADATA_STORE, kind));
    turns.add(ours, through(LedgerConsumers.GUARDED, kind));
    turns.race(Load.ONE, ours, List.of(new Turns.Target(peer, kind.target())));
  }

  private Turns.Way through(String listener, Kind kind) {
    return requests -> deliver(listener + kind.topicSuffix(), requests);
  }

  private void deliver(String topic, List<Request> requests) throws InterruptedException {
    CountDownLatch unhandled = consumers.expect(requests.size());
    for (Request request : requests) {
      var unused = producer.send(new ProducerRecord<>(topic, request.order()));
    }
    producer.flush();
    Calls.check(unhandled.await(2, MINUTES), "The listener on " + topic + " did not finish");
  }

  /** It sends only when it is flushed, so that every listener gets full polls. */
  private static Producer<String, String> producer(KafkaServer kafka) {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", kafka.address(), "linger.ms", 10_000, "batch.size", 256 << 10),
        new StringSerializer(),
        new StringSerializer());
  }

  private static ConfigurableApplicationContext application(Bench bench, KafkaServer kafka) {
    return Boot.application(LedgerConsumers.class)
        .properties(Boot.onDatabase(bench))
        .properties(
            "spring.kafka.bootstrap-servers=" + kafka.address(),
            "spring.kafka.consumer.auto-offset-reset=earliest")
        .run();
  }
}
