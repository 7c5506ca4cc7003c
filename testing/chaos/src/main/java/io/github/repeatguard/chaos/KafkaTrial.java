package io.github.repeatguard.chaos;

import io.github.repeatguard.Policy;
import io.github.repeatguard.testsupport.KafkaServer;
import io.github.repeatguard.testsupport.LocalServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Strikes a group of Kafka consumers, or their Redis, while they book payments in PostgreSQL.
 * Afterwards each payment must have one row.
 */
final class KafkaTrial implements AutoCloseable {
  static final List<String> LISTENERS = List.of(Bookkeeper.SINGLE, Bookkeeper.BATCH);

  /** Kafka's default of 45 s would only make each kill take that long. */
  private static final Duration SESSION = Duration.ofSeconds(4);

  private static final Duration PAST_THE_LEASE = Policy.defaults().lease().plusSeconds(5);
  private static final int MESSAGES_PER_FAULT = 4_000;

  private final KafkaServer kafka = new KafkaServer(Bookkeepers.COUNT);
  private final LocalServer database = LocalServer.postgresql().start();
  private final Random random = new Random();
  private final Case subject;

  /** Null if the keys are in the database. */
  private final @Nullable LocalServer redis;

  KafkaTrial(Case subject) {
    this.subject = subject;
    this.redis =
        subject == Case.KAFKA_REDIS
            ? LocalServer.redis().option("appendonly", "yes").start()
            : null;
  }

  static String name(String listener) {
    return listener + " listener";
  }

  Row run(String listener, int payments) throws Exception {
    PaymentLedger.create(database.url());
    try (PaymentTopic topic = new PaymentTopic(kafka, listener);
        Bookkeepers consumers = new Bookkeepers(arguments(listener))) {
      List<Strike> faults = Strike.plan(strikes(consumers), payments / MESSAGES_PER_FAULT);
      String description = name(listener) + ": " + Strike.describe(faults);
      Row row = null;
      try {
        consumeThrough(faults, payments, topic, consumers);
        row =
            judge(
                subject.title(),
                description,
                consumers.tally(),
                payments,
                PaymentLedger.rows(database.url()));
        return row;
      } finally {
        if (row == null || !row.failures().isEmpty()) {
          consumers.printLogs();
        }
      }
    }
  }

  /** Compares the ledger with the payments that were sent, which are numbered from 0. */
  static Row judge(
      String store, String fault, Tally tally, int payments, Map<Integer, List<String>> rows) {
    long lost = IntStream.range(0, payments).filter(sent -> !rows.containsKey(sent)).count();
    return Row.ofPayments(
        store, fault, tally, rows, lost == 0 ? List.of() : List.of("messages lost: " + lost));
  }

  @Override
  public void close() {
    kafka.close();
    database.close();
    if (redis != null) {
      redis.close();
    }
  }

  private void consumeThrough(
      List<Strike> faults, int payments, PaymentTopic topic, Bookkeepers consumers)
      throws Exception {
    for (int i = 0; i < faults.size(); i++) {
      Patience.until("each consumer has a partition", topic::isShared);
      long before = consumers.tally().requests();
      int sent = topic.sendUpTo((int) ((i + 1L) * payments / faults.size()));
      // The fault finds messages in both consumers' hands, and more in the topic.
      long moment = before + random.nextInt(sent / 2 + 1);
      Patience.until(
          "the consumers are at work",
          Duration.ofMillis(5),
          () -> consumers.tally().requests() >= moment);
      faults.get(i).injection().run();
      Patience.until("every offset is committed", topic::isConsumed);
      System.err.printf(
          "  %s, %,d deliveries%n", faults.get(i).name(), consumers.tally().requests());
    }
  }

  private List<Strike> strikes(Bookkeepers consumers) {
    LocalServer keys = redis;
    if (keys == null) {
      return List.of(
          new Strike("kill", 4, () -> consumers.killAndReplace(victim())),
          new Strike(
              "pause past the session",
              4,
              () -> consumers.pause(victim(), SESSION.multipliedBy(2))),
          new Strike("leave and join", 4, () -> consumers.rejoin(victim())));
    }
    return List.of(
        new Strike("crash", 7, () -> restart(keys, keys::kill, random.nextInt(3_000))),
        new Strike("orderly restart", 4, () -> restart(keys, keys::stop, random.nextInt(3_000))),
        new Strike(
            "outage past the lease",
            1,
            () -> restart(keys, keys::kill, PAST_THE_LEASE.toMillis())));
  }

  private int victim() {
    return random.nextInt(Bookkeepers.COUNT);
  }

  private static void restart(LocalServer server, Runnable ending, long downMillis)
      throws InterruptedException {
    ending.run();
    Thread.sleep(downMillis);
    server.restart();
  }

  private List<String> arguments(String listener) {
    return List.of(
        listener,
        "--spring.main.banner-mode=off",
        "--spring.main.web-application-type=none",
        "--spring.datasource.url=" + database.url(),
        "--spring.kafka.bootstrap-servers=" + kafka.address(),
        "--spring.kafka.consumer.auto-offset-reset=earliest",
        "--spring.kafka.consumer.heartbeat-interval=500ms",
        "--spring.kafka.consumer.properties.session.timeout.ms=" + SESSION.toMillis(),
        "--repeatguard.provider=" + subject.provider(),
        "--repeatguard.url=" + (redis == null ? "" : redis.url()));
  }
}
