package io.github.repeatguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.Status;
import io.github.repeatguard.spi.InMemoryLockProvider;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Calls batch listeners as their container would, and watches their keys from another node. */
class PartlyFailedBatchTest {
  private static final List<String> BATCH = List.of("a", "b", "bad", "c");

  static class ByText implements KeyStrategy<String> {
    @Override
    public Key keyOf(String text) {
      return Key.id("book", text);
    }
  }

  static class Listeners {
    @KafkaListener(topics = "t", batch = "true")
    @RepeatGuarded(keyStrategy = ByText.class, perCaller = false)
    public void throwing(List<String> texts) {
      throw blame(texts);
    }

    @KafkaListener(topics = "t", batch = "true")
    @RepeatGuarded(keyStrategy = ByText.class, perCaller = false, atMostOnce = true)
    public void atMostOnce(List<String> texts) {
      throw blame(texts);
    }

    @KafkaListener(topics = "t", batch = "true")
    @RepeatGuarded(keyStrategy = ByText.class, perCaller = false, atMostOnce = true)
    public void handingBack(List<String> texts, Acknowledgment acknowledgment) {
      acknowledgment.nack(texts.indexOf("bad"), Duration.ZERO);
    }

    @KafkaListener(topics = "t", batch = "true")
    @Transactional(noRollbackFor = BatchListenerFailedException.class)
    @RepeatGuarded(keyStrategy = ByText.class, perCaller = false)
    public void committing(List<String> texts, Runnable afterCommit) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              afterCommit.run();
            }
          });
      throw blame(texts);
    }

    private static BatchListenerFailedException blame(List<String> texts) {
      return new BatchListenerFailedException("bad", new SQLException(), texts.indexOf("bad"));
    }
  }

  private final InMemoryLockProvider store = new InMemoryLockProvider();
  private final Outage link = new Outage(store);

  @Test
  void theMessagesBeforeTheFailedOneAreNeverFreeForADuplicate() {
    try (RepeatGuard other = guard().provider(store.newClient()).build();
        var node = node(guard())) {
      List<String> history = new ArrayList<>();
      link.afterCall =
          () -> {
            // A batch's commands run on several threads.
            synchronized (history) {
              history.add(states(other).get(0));
            }
          };

      assertThatThrownBy(() -> node.getBean(Listeners.class).throwing(BATCH))
          .isInstanceOf(BatchListenerFailedException.class);

      assertThat(history.stream().dropWhile("FREE"::equals)).containsOnly("RUNNING", "DONE");
      assertThat(states(other)).containsExactly("DONE", "DONE", "FREE", "FREE");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "in-memory"})
  void theyAreDoneAsSoonAsTheirWorkCommits(String provider) {
    try (var node =
        Apps.of(
            Apps.DATABASE,
            List.of(Listeners.class),
            "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
            "repeatguard.provider=" + provider)) {
      node.refresh();
      List<String> atCommit = new ArrayList<>();
      Runnable look = () -> atCommit.addAll(states(node.getBean(RepeatGuard.class)));

      assertThatThrownBy(() -> node.getBean(Listeners.class).committing(BATCH, look))
          .isInstanceOf(BatchListenerFailedException.class);

      assertThat(atCommit).containsExactly("DONE", "DONE", "FREE", "FREE");
    }
  }

  @Test
  void aFailureThatKeepsItsKeyKeepsOnlyThatOfTheMessageItBlames() {
    try (var node =
        node(guard().policy(Policy.defaults().withKeepOnFailure(SQLException.class::isInstance)))) {
      assertThatThrownBy(() -> node.getBean(Listeners.class).throwing(BATCH))
          .isInstanceOf(BatchListenerFailedException.class);

      assertThat(states(node.getBean(RepeatGuard.class)))
          .containsExactly("DONE", "DONE", "DONE", "FREE");
    }
  }

  @Test
  void atMostOnceLeavesTheFailedMessageAndThoseAfterItInDoubt() {
    try (var node = node(guard())) {
      assertThatThrownBy(() -> node.getBean(Listeners.class).atMostOnce(BATCH))
          .isInstanceOf(BatchListenerFailedException.class);

      assertThat(states(node.getBean(RepeatGuard.class)))
          .containsExactly("DONE", "DONE", "IN_DOUBT", "IN_DOUBT");
    }
  }

  @Test
  void messagesThatAreHandedBackAreFreeEvenAtMostOnce() {
    try (var node = node(guard())) {
      node.getBean(Listeners.class)
          .handingBack(
              BATCH,
              new Acknowledgment() {
                @Override
                public void acknowledge() {}

                @Override
                public void nack(int index, Duration sleep) {}
              });

      assertThat(states(node.getBean(RepeatGuard.class)))
          .containsExactly("DONE", "DONE", "FREE", "FREE");
    }
  }

  private static RepeatGuard.Builder guard() {
    return RepeatGuard.builder().namespace("shop");
  }

  private AnnotationConfigApplicationContext node(RepeatGuard.Builder guard) {
    AnnotationConfigApplicationContext node = Apps.of(List.of(), List.of(Listeners.class));
    node.registerBean(RepeatGuard.class, () -> guard.provider(link.provider()).build());
    node.refresh();
    return node;
  }

  private static List<String> states(RepeatGuard guard) {
    return BATCH.stream()
        .map(text -> guard.inspect(new ByText().keyOf(text)))
        .map(status -> status.map(Status::state).map(Enum::name).orElse("FREE"))
        .toList();
  }
}
