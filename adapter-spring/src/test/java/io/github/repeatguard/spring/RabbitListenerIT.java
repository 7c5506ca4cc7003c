package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Apps.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import io.github.repeatguard.Claim;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spring.JmsListenerTest.ByText;
import io.github.repeatguard.testsupport.RabbitServer;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.handler.annotation.Header;

/** Needs Debian's rabbitmq-server, so it runs only when named: {@code -Dtest=RabbitListenerIT}. */
class RabbitListenerIT {
  private static final List<String> QUEUES = List.of("texts", "manual", "batch", "left", "right");
  private static final List<String> BOOKED = new CopyOnWriteArrayList<>();
  private static final InMemoryLockProvider STORE = new InMemoryLockProvider();
  private static final Outage LINK = new Outage(STORE);
  private static RabbitServer broker;
  private static AnnotationConfigApplicationContext app;

  static class Factories {
    @Bean
    SimpleRabbitListenerContainerFactory batches(ConnectionFactory connections) {
      SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
      factory.setConnectionFactory(connections);
      factory.setConsumerBatchEnabled(true);
      factory.setBatchSize(3);
      factory.setAutoStartup(false);
      return factory;
    }
  }

  static class Listeners {
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    @RabbitListener(id = "texts", queues = "texts")
    @RepeatGuarded(keyStrategy = ByText.class)
    public void text(String text) {
      BOOKED.add(text);
    }

    @RabbitListener(id = "manual", queues = "manual", ackMode = "MANUAL")
    @RepeatGuarded(id = "#text")
    public void manual(String text, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag)
        throws IOException {
      if (seen.add(text)) {
        channel.basicNack(tag, false, true);
      } else {
        BOOKED.add(text);
        channel.basicAck(tag, false);
      }
    }

    @RabbitListener(
        id = "batch",
        queues = "batch",
        containerFactory = "batches",
        ackMode = "MANUAL")
    @RepeatGuarded(id = "#item.body")
    public void batch(List<Message> messages, Channel channel) throws IOException {
      for (Message message : messages) {
        BOOKED.add(new String(message.getBody(), UTF_8));
        channel.basicAck(message.getMessageProperties().getDeliveryTag(), false);
      }
    }

    @RabbitListener(
        id = "both",
        queues = {"left", "right"})
    @RepeatGuarded(id = "#text")
    public void both(String text) {
      BOOKED.add(text);
    }
  }

  @BeforeAll
  static void start() {
    broker = new RabbitServer();
    app =
        Apps.of(
            List.of("Rabbit"),
            List.of(Factories.class, Listeners.class),
            "spring.rabbitmq.host=127.0.0.1",
            "spring.rabbitmq.port=" + broker.port(),
            "spring.rabbitmq.listener.simple.auto-startup=false");
    app.registerBean(LockProvider.class, LINK::provider);
    app.refresh();
    AmqpAdmin admin = app.getBean(AmqpAdmin.class);
    admin.declareQueue(QueueBuilder.durable("dead").build());
    for (String queue : QUEUES) {
      admin.declareQueue(
          QueueBuilder.durable(queue).deadLetterExchange("").deadLetterRoutingKey("dead").build());
    }
    List.of("texts", "manual", "batch", "both").forEach(id -> container(id).start());
  }

  @AfterAll
  static void stop() {
    app.close();
    broker.close();
    STORE.close();
  }

  @BeforeEach
  void forget() {
    BOOKED.clear();
  }

  @Test
  void aDuplicateIsAcknowledgedAndAMismatchIsDeadLetteredOnce() {
    send("texts", "a1", "a1", "a2", "b");
    eventually(() -> assertThat(BOOKED).containsExactly("a1", "b"));
    assertThat(app.getBean(RabbitTemplate.class).receiveAndConvert("dead", 60_000)).isEqualTo("a2");
    assertNothingComesBack("texts");
  }

  @Test
  void withManualAcknowledgmentANackedMessageRunsAgainAndADuplicateIsAcknowledged() {
    send("manual", "x");
    eventually(() -> assertThat(BOOKED).containsExactly("x"));
    send("manual", "x", "y");
    eventually(() -> assertThat(BOOKED).containsExactly("x", "y"));
    assertNothingComesBack("manual");
  }

  @Test
  void aBatchGetsOnlyItsNewMessages() {
    send("batch", "x", "y", "x", "x", "y", "x", "y", "z", "w");
    eventually(() -> assertThat(BOOKED).containsExactly("x", "y", "z", "w"));
    assertNothingComesBack("batch");
  }

  @Test
  void eachQueueRunsAMessage() {
    send("left", "x", "x", "left");
    send("right", "x", "right");
    eventually(() -> assertThat(BOOKED).containsExactlyInAnyOrder("x", "x", "left", "right"));
  }

  @Test
  @SuppressWarnings("try") // the claim only has to be open
  void aKeyInProgressIsWaitedOut() {
    try (RepeatGuard otherNode = RepeatGuard.of(STORE);
        var unused = (Claim<Void>) otherNode.tryAcquire(new ByText().keyOf("c"))) {
      int before = LINK.calls.get();
      send("texts", "c");
      eventually(() -> assertThat(LINK.calls).hasValueGreaterThan(before + 5));
      assertThat(BOOKED).isEmpty();
    }
    eventually(() -> assertThat(BOOKED).containsExactly("c"));
  }

  @Test
  void aStoreThatIsDownIsWaitedOutAndAStopGivesTheMessageBack() {
    LINK.down = true;
    try {
      send("texts", "d");
      eventually(() -> assertThat(LINK.failedCalls).hasValueGreaterThan(5));
      container("texts").stop();
      eventually(() -> assertThat(waitingIn("texts")).isEqualTo(1));
    } finally {
      LINK.down = false;
      container("texts").start();
    }
    eventually(() -> assertThat(BOOKED).containsExactly("d"));
  }

  /** A stop returns to the queue whatever was not acknowledged. */
  private static void assertNothingComesBack(String queue) {
    container(queue).stop();
    assertThat(app.getBean(RabbitTemplate.class).receive(queue, 500)).isNull();
    container(queue).start();
  }

  private static long waitingIn(String queue) {
    return app.getBean(RabbitTemplate.class).execute(channel -> channel.messageCount(queue));
  }

  /** The look-up by id has another return type under Boot 4. */
  private static AbstractMessageListenerContainer container(String id) {
    Collection<?> all = app.getBean(RabbitListenerEndpointRegistry.class).getListenerContainers();
    return all.stream()
        .map(AbstractMessageListenerContainer.class::cast)
        .filter(container -> id.equals(container.getListenerId()))
        .findAny()
        .orElseThrow();
  }

  private static void send(String queue, String... texts) {
    for (String text : texts) {
      app.getBean(RabbitTemplate.class).convertAndSend(queue, text);
    }
  }
}
