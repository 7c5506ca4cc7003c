package io.github.repeatguard.spi;

import static io.github.repeatguard.spi.Step.Kind.DELETE;
import static io.github.repeatguard.spi.Step.Kind.INSERT;
import static io.github.repeatguard.spi.Step.Kind.READ;
import static io.github.repeatguard.spi.Step.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.spi.GroupingLockProvider.Limits;
import io.github.repeatguard.spi.Step.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class VersionedLockProviderTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Entry A = new Entry("a", new byte[] {1});
  private static final Entry B = new Entry("b", new byte[] {2});

  private final Map<String, Stored<Object>> store = new HashMap<>();
  private final List<Step.Kind> sent = new ArrayList<>();
  private final Client client = new Client();
  private final Client other = new Client();

  @AfterEach
  void close() {
    client.close();
    other.close();
  }

  @Test
  void eachCallOnAnEntryThatThisClientAcquiredTakesOneStep() {
    client.acquire("one", A, HOUR);
    client.replace("one", "a", A, HOUR);
    client.replace("one", "a", B, HOUR);
    client.acquire("two", A, HOUR);
    client.release("two", "a");

    assertThat(sent).containsExactly(INSERT, UPDATE, UPDATE, INSERT, DELETE);
  }

  @Test
  void aRememberedRecordThatAnotherClientRenewedIsReadAgain() {
    client.acquire("key", A, HOUR);
    other.replace("key", "a", A, HOUR);
    sent.clear();

    assertThat(client.replace("key", "a", B, HOUR)).isTrue();
    assertThat(sent).containsExactly(UPDATE, READ, UPDATE);
  }

  @Test
  void aRememberedRecordThatLooksExpiredDoesNotHideARenewalByAnotherClient() throws Exception {
    client.acquire("key", A, Duration.ofMillis(1));
    store.put("key", new Stored<>(A, Long.MAX_VALUE, new Object()));
    Thread.sleep(200);

    assertThat(client.replace("key", "a", B, HOUR)).isTrue();
    assertThat(other.read("key")).contains(B);
  }

  @Test
  void aRenewalOnItsWayCannotBringBackWhatAReaderSawExpire() {
    client.acquire("key", A, HOUR);
    client.beforeNextStep =
        () -> {
          store.put("key", new Stored<>(A, 0, store.get("key").version()));
          assertThat(other.read("key")).isEmpty();
        };

    assertThat(client.replace("key", "a", A, HOUR)).isFalse();
    assertThat(store).isEmpty();
  }

  @Test
  void aRefusedReplaceDeletesTheExpiredRecordThatItMet() {
    store.put("key", new Stored<>(A, 0, new Object()));

    assertThat(client.replace("key", "a", B, HOUR)).isFalse();
    assertThat(store).isEmpty();
  }

  /** A lone caller sends on its own thread, so the test's thread is the only one. */
  @Test
  void theLateRepliesOfABatchShareAThreadAndFailOneByOne() {
    CompletableFuture<Boolean> allCame = new CompletableFuture<>();
    CompletableFuture<Boolean> replies = new CompletableFuture<>();
    Set<Thread> reporters = ConcurrentHashMap.newKeySet();
    List<Command> reads = IntStream.range(0, 100).mapToObj(i -> Command.read("key" + i)).toList();
    try (LockProvider slow =
        new VersionedLockProvider<Object>("a slow map", new Limits(1, 100, false)) {
          @Override
          protected void run(List<Step<Object>> steps, long deadline) {
            for (Step<Object> step : steps) {
              step.reportLater(replies, () -> report(step));
            }
          }

          private void report(Step<Object> step) {
            reporters.add(Thread.currentThread());
            allCame.join();
            if (step.key().equals("key0")) {
              throw new StoreException("unreadable");
            }
            step.found(new Stored<>(A, Long.MAX_VALUE, "version"));
          }

          @Override
          protected long serverMillis(long deadline) {
            return System.currentTimeMillis();
          }
        }) {
      slow.submit(reads, Runnable::run);
      await().until(() -> replies.getNumberOfDependents() == reads.size());
      replies.complete(true);
      allCame.complete(true);
      await().until(() -> reads.stream().allMatch(Command::isAnswered));
    }

    assertThat(reporters).hasSize(1);
    assertThatThrownBy(reads.get(0)::live).hasMessageContaining("unreadable");
    assertThat(reads.subList(1, reads.size())).extracting(Command::live).containsOnly(A);
  }

  private final class Client extends VersionedLockProvider<Object> {
    Runnable beforeNextStep = () -> {};

    Client() {
      super("a map", new Limits(1, 1, true));
    }

    @Override
    protected void run(List<Step<Object>> steps, long deadline) {
      beforeNextStep.run();
      beforeNextStep = () -> {};
      Step<Object> step = steps.get(0);
      sent.add(step.kind());
      Stored<Object> current = store.get(step.key());
      Object version = current == null ? null : current.version();
      if (step.kind() == READ) {
        step.found(current);
      } else if (step.kind() == INSERT ? current == null : step.expected().equals(version)) {
        apply(step);
      }
    }

    private void apply(Step<Object> step) {
      if (step.kind() == DELETE) {
        store.remove(step.key());
        step.deleted();
      } else {
        Object version = new Object();
        store.put(step.key(), new Stored<>(step.entry(), step.expiresAt(), version));
        step.wrote(version);
      }
    }

    @Override
    protected long serverMillis(long deadline) {
      return System.currentTimeMillis();
    }
  }
}
