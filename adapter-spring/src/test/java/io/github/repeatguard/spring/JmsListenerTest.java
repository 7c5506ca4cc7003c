package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.LockProvider;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.aspectj.lang.annotation.AfterReturning;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** Runs on Boot's embedded Artemis, which gives up on a message after ten deliveries. */
class JmsListenerTest {
  private static final List<String> BOOKED = new CopyOnWriteArrayList<>();
  private static final List<Throwable> ERRORS = new CopyOnWriteArrayList<>();
  private static final InMemoryLockProvider STORE = new InMemoryLockProvider();
  private static final Outage LINK = new Outage(STORE);
  private static AnnotationConfigApplicationContext app;

  static class ByText implements KeyStrategy<String> {
    @Override
    public Key keyOf(String text) {
      return Key.id("book", text.substring(0, 1)).withFingerprint(text);
    }
  }

  static class Listeners {
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    @JmsListener(id = "texts", destination = "texts")
    @RepeatGuarded(keyStrategy = ByText.class)
    public void text(String text) {
      BOOKED.add(text);
    }

    @JmsListener(destination = "once")
    @RepeatGuarded(id = "#text", atMostOnce = true)
    public void once(String text) {
      BOOKED.add(text);
      throw new IllegalStateException("The bank did not answer");
    }

    @JmsListener(destination = "raw")
    @RepeatGuarded
    public void raw(TextMessage message) throws JMSException {
      BOOKED.add(message.getText());
    }

    @JmsListener(destination = "rolled-back")
    @RepeatGuarded(id = "#text")
    public void rolledBack(String text, Session session) throws JMSException {
      if (seen.add(text)) {
        session.rollback();
      } else {
        BOOKED.add(text);
      }
    }
  }

  /** Fails after the guard has recorded the message, as a lost acknowledgment would. */
  @Aspect
  static class LosesAcknowledgments {
    private final Set<String> lost = ConcurrentHashMap.newKeySet();

    @AfterReturning("execution(* raw(..)) && args(message)")
    public void lose(TextMessage message) throws JMSException {
      if (lost.add(message.getJMSMessageID())) {
        throw new IllegalStateException("lost");
      }
      BOOKED.add("acknowledged");
    }
  }

  @BeforeAll
  static void start() {
    app =
        Apps.of(
            List.of("Artemis", "Jms"),
            List.of(Listeners.class, LosesAcknowledgments.class),
            "spring.artemis.mode=embedded",
            "spring.jms.listener.receive-timeout=50ms");
    app.registerBean(LockProvider.class, LINK::provider);
    app.refresh();
    app.getBean(JmsListenerEndpointRegistry.class)
        .getListenerContainers()
        .forEach(
            container ->
                ((DefaultMessageListenerContainer) container)
                    .setErrorHandler(
                        e -> ERRORS.add(NestedExceptionUtils.getMostSpecificCause(e))));
  }

  @AfterAll
  static void stop() {
    app.close();
    STORE.close();
  }

  @BeforeEach
  void forget() {
    BOOKED.clear();
    ERRORS.clear();
  }

  @Test
  void aDuplicateIsAcknowledgedQuietly() {
    send("texts", "a", "a", "b");
    eventually(() -> assertThat(BOOKED).containsExactly("a", "b"));
    assertThat(ERRORS).isEmpty();
  }

  @Test
  void aMessageIsKeyedByItsIdSoEqualTextsRunAndARedeliveryDoesNot() {
    send("raw", "same", "same");
    eventually(() -> assertThat(BOOKED).filteredOn("acknowledged"::equals).hasSize(2));
    assertThat(BOOKED).filteredOn("same"::equals).hasSize(2);
  }

  @Test
  void aMessageThatTheMethodRollsBackRunsAgain() {
    send("rolled-back", "x");
    eventually(() -> assertThat(BOOKED).containsExactly("x"));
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
    assertThat(ERRORS).isEmpty();
  }

  @Test
  void aStoreThatIsDownIsWaitedOutAndDoesNotKeepTheContainerFromStopping()
      throws InterruptedException {
    var container = app.getBean(JmsListenerEndpointRegistry.class).getListenerContainer("texts");
    LINK.down = true;
    try {
      send("texts", "d");
      eventually(() -> assertThat(LINK.failedCalls).hasValueGreaterThan(5));
      assertThat(ERRORS).isEmpty();
      CountDownLatch stopped = new CountDownLatch(1);
      container.stop(stopped::countDown);
      assertThat(stopped.await(60, TimeUnit.SECONDS)).isTrue();
    } finally {
      LINK.down = false;
      container.start();
    }
    eventually(() -> assertThat(BOOKED).containsExactly("d"));
    assertThat(ERRORS).hasSize(1);
  }

  @Test
  void aMismatchAndADoubtGoToTheErrorHandlerUntilTheBrokerGivesUp() {
    send("texts", "e1", "e2", "f");
    send("once", "x");
    eventually(() -> assertThat(ERRORS).hasSize(20));
    eventually(() -> assertThat(BOOKED).containsExactlyInAnyOrder("e1", "f", "x"));
    assertThat(ERRORS).filteredOn(RepeatException.class::isInstance).hasSize(19);
  }

  private static void send(String queue, String... texts) {
    for (String text : texts) {
      app.getBean(JmsTemplate.class).convertAndSend(queue, text);
    }
  }
}
