package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Apps.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.testsupport.LocalServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Runs on a real broker, with the keys in the listeners' PostgreSQL unless a test says otherwise.
 */
@SuppressWarnings("try") // a node works in the background while it is open
class KafkaListenerTest {
  /** What the methods were called with, as "listener:messages". */
  private static final List<String> CALLS = new CopyOnWriteArrayList<>();

  /** What the error handler gave up on, by the record's value. */
  private static final Map<String, Throwable> GIVEN_UP = new ConcurrentHashMap<>();

  private static final CountDownLatch HUNG = new CountDownLatch(1);

  private static EmbeddedKafkaKraftBroker broker;
  private static KafkaProducer<String, String> producer;
  private static AdminClient admin;
  private static LocalServer database;
  private static AnnotationConfigApplicationContext app;

  static class ByText implements KeyStrategy<String> {
    @Override
    public Key keyOf(String text) {
      return Key.id("by-text", text.substring(0, 1)).withFingerprint(text);
    }
  }

  static class Shared extends ByText {}

  static class Ledger {
    private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
    @Autowired JdbcTemplate sql;

    private void book(String listener, List<String> messages) {
      CALLS.add(listener + ":" + String.join(",", messages));
      for (int i = 0; i < messages.size(); i++) {
        if (messages.get(i).equals("poison")) {
          throw new BatchListenerFailedException("bad record", i);
        }
        sql.update("insert into ledger values (?, ?)", listener, messages.get(i));
      }
    }

    @KafkaListener(id = "single", topics = "single")
    @Transactional
    @RepeatGuarded(id = "#text")
    public void single(String text) {
      book("single", List.of(text));
    }

    @KafkaListener(id = "outage", topics = "outage")
    @Transactional
    @RepeatGuarded(id = "#text")
    public void outage(String text) {
      book("outage", List.of(text));
    }

    @KafkaListener(id = "billing", topics = "groups")
    @KafkaListener(id = "shipping", topics = "groups")
    @RepeatGuarded
    public void record(
        ConsumerRecord<String, String> record, @Header(KafkaHeaders.GROUP_ID) String group) {
      book(group, List.of(record.value()));
    }

    @KafkaListener(id = "left", topics = "sides")
    @RepeatGuarded(keyStrategy = Shared.class)
    public void left(String text) {
      book("left", List.of(text));
    }

    @KafkaListener(id = "right", topics = "sides")
    @RepeatGuarded(keyStrategy = Shared.class)
    public void right(String text) {
      book("right", List.of(text));
    }

    @KafkaListener(id = "batch", topics = "batch", batch = "true")
    @Transactional
    @RepeatGuarded(id = "#item")
    public void batch(List<String> texts, @Header(KafkaHeaders.OFFSET) List<Long> offsets) {
      CALLS.add("offsets:" + offsets);
      book("batch", texts);
    }

    @KafkaListener(id = "undone", topics = "undone", batch = "true")
    @Transactional
    @RepeatGuarded(id = "#item")
    public void undone(List<String> texts) {
      book("undone", texts);
    }

    @KafkaListener(id = "stays", topics = "stays", batch = "true")
    @RepeatGuarded(id = "#item.value()")
    public void stays(ConsumerRecords<String, String> records) {
      List<String> texts = new ArrayList<>();
      records.forEach(record -> texts.add(record.value()));
      book("stays", texts);
    }

    @KafkaListener(id = "refused", topics = "refused", batch = "true")
    @Transactional
    @RepeatGuarded(keyStrategy = ByText.class)
    public void refused(List<String> texts) {
      book("refused", texts);
    }

    @KafkaListener(id = "manual", topics = "manual")
    @RepeatGuarded(id = "#text")
    public void manual(String text, Acknowledgment acknowledgment) {
      if (failedOnce.add(text)) {
        acknowledgment.nack(Duration.ZERO);
      } else {
        book("manual", List.of(text));
        acknowledgment.acknowledge();
      }
    }

    @KafkaListener(id = "manual-batch", topics = "manual-batch", batch = "true")
    @RepeatGuarded(id = "#item")
    public void manualBatch(List<String> texts, Acknowledgment acknowledgment) {
      int later = texts.indexOf("later");
      if (later >= 0 && failedOnce.add("later")) {
        book("manual-batch", texts.subList(0, later));
        acknowledgment.nack(later, Duration.ZERO);
      } else {
        book("manual-batch", texts);
        acknowledgment.acknowledge();
      }
    }
  }

  @BeforeAll
  static void start() {
    database = LocalServer.postgresql().start();
    broker =
        new EmbeddedKafkaKraftBroker(
            1,
            1,
            "single",
            "outage",
            "groups",
            "sides",
            "batch",
            "undone",
            "stays",
            "refused",
            "manual",
            "manual-batch",
            "takeover",
            "stop");
    broker.brokerProperties(
        Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));
    broker.setAdminTimeout(90);
    broker.afterPropertiesSet();
    Map<String, Object> servers = Map.of("bootstrap.servers", broker.getBrokersAsString());
    producer = new KafkaProducer<>(servers, new StringSerializer(), new StringSerializer());
    admin = AdminClient.create(servers);
    app =
        node(
            Apps.DATABASE,
            Ledger.class,
            "spring.datasource.url=" + database.url(),
            "spring.datasource.hikari.connection-timeout=250",
            "spring.kafka.listener.auto-startup=false");
    app.refresh();
    app.getBean(JdbcTemplate.class).execute("create table ledger (listener text, message text)");
  }

  @AfterAll
  static void stop() {
    app.close();
    producer.close();
    admin.close();
    broker.destroy();
    database.close();
  }

  @Test
  void aDuplicateIsAcknowledgedQuietly() {
    deliver("single", "x", "x", "y", "x");
    assertThat(calls("single")).containsExactly("x", "y");
    assertThat(rows("single")).containsExactly("x", "y");
    assertThat(GIVEN_UP).doesNotContainKey("single:x");
  }

  @Test
  void aRecordIsKeyedByItsPlaceAndEachGroupRunsIt() throws Exception {
    send("groups", "same", "same");
    for (String group : List.of("billing", "shipping")) {
      consume(group, "groups");
      TopicPartition partition = new TopicPartition("groups", 0);
      admin
          .alterConsumerGroupOffsets(group, Map.of(partition, new OffsetAndMetadata(0)))
          .all()
          .get(60, SECONDS);
      consume(group, "groups");
      assertThat(rows(group)).containsExactly("same", "same");
    }
  }

  @Test
  void groupsThatNameOneStrategyEachRun() {
    send("sides", "x", "x");
    for (String group : List.of("left", "right")) {
      consume(group, "sides");
      assertThat(rows(group)).containsExactly("x");
    }
  }

  @Test
  void aBatchGetsOnlyItsNewMessagesWithTheirHeaders() {
    deliver("batch", "x", "y");
    deliver("batch", "y", "z", "z", "w");
    deliver("batch", "x", "w");
    assertThat(calls("batch")).containsExactly("x,y", "z,w");
    assertThat(calls("offsets")).containsExactly("[0, 1]", "[3, 5]");
    assertThat(rows("batch")).containsExactly("w", "x", "y", "z");
  }

  @Test
  void aBatchBlamesTheRightRecordAndThoseBeforeItAreBookedOnce() {
    // One listener's transaction undoes them, and the other has none.
    for (String listener : List.of("undone", "stays")) {
      deliver(listener, "x");
      deliver(listener, "x", "y", "poison", "z");
      deliver(listener, "y", "z");
      assertThat(rows(listener)).containsExactly("x", "y", "z");
      assertThat(GIVEN_UP.keySet().stream().filter(key -> key.startsWith(listener)))
          .containsExactly(listener + ":poison");
    }
  }

  @Test
  void aMessageThatCannotRunGoesToTheErrorHandlerAlone() {
    deliver("refused", "a1");
    deliver("refused", "b1", "a2", "", "c1");
    assertThat(rows("refused")).containsExactly("a1", "b1", "c1");
    assertThat(GIVEN_UP.keySet().stream().filter(key -> key.startsWith("refused")))
        .containsExactlyInAnyOrder("refused:a2", "refused:");
    assertThat(GIVEN_UP.get("refused:a2")).isInstanceOf(RepeatException.class);
  }

  @Test
  void withManualAcknowledgmentADuplicateIsCommittedAndANackedMessageRunsAgain() {
    deliver("manual", "x", "x");
    assertThat(rows("manual")).containsExactly("x");
    deliver("manual-batch", "x");
    deliver("manual-batch", "x", "y", "later", "z");
    deliver("manual-batch", "y", "z");
    assertThat(rows("manual-batch")).containsExactly("later", "x", "y", "z");
  }

  @Test
  void aDatabaseThatIsDownIsWaitedOut() throws InterruptedException {
    deliver("outage", "before");
    send("outage", "during");
    database.stop();
    // With no connection left, the transaction fails to begin before the guard is even asked.
    app.getBean(HikariDataSource.class).getHikariPoolMXBean().softEvictConnections();
    try {
      container("outage").start();
      // Without the wait, the error handler has given up by now.
      eventually(() -> assertThat(container("outage").getAssignedPartitions()).isNotEmpty());
      Thread.sleep(1500);
    } finally {
      database.restart();
      eventually(() -> assertThat(catchThrowable(() -> rows("outage"))).isNull());
    }
    consume("outage", "outage");
    assertThat(rows("outage")).containsExactly("before", "during");
  }

  static class Takeover implements ConsumerSeekAware {
    @Autowired Environment environment;

    @KafkaListener(id = "${topic}", topics = "${topic}")
    @RepeatGuarded(id = "#text", lease = "${lease}")
    public void book(String text) throws InterruptedException {
      CALLS.add(environment.getProperty("node") + ":" + text);
      if (environment.containsProperty("hang")) {
        HUNG.await(90, SECONDS);
        throw new IllegalStateException("This consumer is dead");
      }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      CALLS.add(environment.getProperty("node") + ":revoked");
    }
  }

  @Test
  void whoeverTakesOverFromADeadConsumerWaitsOutItsLeaseAndKeepsThePartition() {
    try (InMemoryLockProvider store = new InMemoryLockProvider()) {
      Outage link = new Outage(store);
      send("takeover", "x", "y");
      try (var first =
          takeoverNode(
              link,
              "takeover",
              "node=first",
              "hang=true",
              "spring.kafka.consumer.properties.max.poll.interval.ms=500")) {
        eventually(() -> assertThat(calls("first")).contains("x"));
        Outage secondLink = new Outage(store);
        try (var second =
            takeoverNode(
                secondLink,
                "takeover",
                "node=second",
                "spring.kafka.consumer.properties.max.poll.interval.ms=3000")) {
          eventually(() -> assertThat(secondLink.calls).hasValueGreaterThan(0));
          link.down = true;
          awaitCommitted("takeover", "takeover");
          assertThat(calls("second")).containsExactly("x", "y");
        } finally {
          container(first, "takeover").stop(() -> {});
          HUNG.countDown();
        }
      }
    }
  }

  @Test
  void aWaitingListenerLetsItsContextCloseAndItsMessageComesAgain() {
    try (InMemoryLockProvider store = new InMemoryLockProvider()) {
      Outage link = new Outage(store);
      link.down = true;
      send("stop", "x");
      long closing;
      try (var waiting = takeoverNode(link, "stop", "node=waiting")) {
        eventually(() -> assertThat(link.failedCalls).hasValueGreaterThan(3));
        closing = System.nanoTime();
      }
      assertThat(Duration.ofNanos(System.nanoTime() - closing)).isLessThan(Duration.ofSeconds(9));
      try (var next = takeoverNode(new Outage(store), "stop", "node=next")) {
        awaitCommitted("stop", "stop");
        assertThat(calls("next")).containsExactly("x");
      }
    }
  }

  private static ConfigurableApplicationContext takeoverNode(
      Outage link, String topic, String... properties) {
    List<String> all = new ArrayList<>(List.of(properties));
    all.addAll(List.of("topic=" + topic, "lease=5s"));
    AnnotationConfigApplicationContext node =
        node(List.of(), Takeover.class, all.toArray(String[]::new));
    node.registerBean(LockProvider.class, link::provider);
    node.refresh();
    return node;
  }

  private static AnnotationConfigApplicationContext node(
      List<String> libraries, Class<?> bean, String... properties) {
    return Apps.of(
        Stream.concat(libraries.stream(), Stream.of("Kafka")).toList(),
        List.of(bean),
        Stream.concat(
                Stream.of(
                    "spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                    "spring.kafka.consumer.auto-offset-reset=earliest",
                    "spring.kafka.consumer.fetch-max-wait=20ms",
                    "spring.kafka.consumer.heartbeat-interval=100ms",
                    "spring.kafka.consumer.properties.enable.metrics.push=false",
                    "spring.kafka.listener.poll-timeout=50ms",
                    libraries.isEmpty() ? "repeatguard.provider=" : "repeatguard.provider=jdbc"),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  /** The listener is stopped meanwhile, so the messages reach it as one batch. */
  private static void deliver(String listener, String... messages) {
    send(listener, messages);
    consume(listener, listener);
  }

  private static void send(String topic, String... messages) {
    for (String message : messages) {
      var unused = producer.send(new ProducerRecord<>(topic, message));
    }
    producer.flush();
  }

  private static void consume(String group, String topic) {
    container(group).start();
    awaitCommitted(group, topic);
    container(group).stop();
  }

  private static void awaitCommitted(String group, String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    eventually(
        () -> {
          long end =
              admin
                  .listOffsets(Map.of(partition, OffsetSpec.latest()))
                  .partitionResult(partition)
                  .get()
                  .offset();
          assertThat(
                  admin
                      .listConsumerGroupOffsets(group)
                      .partitionsToOffsetAndMetadata()
                      .get()
                      .get(partition))
              .extracting(OffsetAndMetadata::offset)
              .isEqualTo(end);
        });
  }

  /** Its error handler is Boot's, but gives up sooner and says on what. */
  private static MessageListenerContainer container(String id) {
    var container = (AbstractMessageListenerContainer<?, ?>) container(app, id);
    if (container.getCommonErrorHandler() == null) {
      container.setCommonErrorHandler(
          new DefaultErrorHandler(
              (record, failure) ->
                  GIVEN_UP.put(
                      id + ":" + record.value(),
                      NestedExceptionUtils.getMostSpecificCause(failure)),
              new FixedBackOff(0, 1)));
      if (id.startsWith("manual")) {
        container.getContainerProperties().setAckMode(AckMode.MANUAL);
      }
    }
    return container;
  }

  private static MessageListenerContainer container(
      ConfigurableApplicationContext node, String id) {
    return node.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
  }

  private static List<String> calls(String listener) {
    return CALLS.stream()
        .filter(call -> call.startsWith(listener + ":"))
        .map(call -> call.substring(listener.length() + 1))
        .toList();
  }

  private static List<String> rows(String listener) {
    return app.getBean(JdbcTemplate.class)
        .queryForList(
            "select message from ledger where listener = ? order by 1", String.class, listener);
  }
}
