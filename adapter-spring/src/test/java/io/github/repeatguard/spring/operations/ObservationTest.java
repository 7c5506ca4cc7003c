package io.github.repeatguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Codec;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.run.ManagedClaim;
import io.github.repeatguard.spring.Contexts;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;

class ObservationTest {
  private static final Key KEY = Key.id("pay", 1);

  private final ObservationRegistry registry = ObservationRegistry.create();
  private final Recorder recorder = new Recorder();

  static class Mail {
    @RepeatGuarded(name = "mail")
    public void send(String to) {}
  }

  @Test
  void anActionRunsInsideItsCallAndThatInsideItsCaller() {
    withGuard(
        guard -> {
          Observation.createNotStarted("request", registry)
              .observe(() -> guard.tryRun(KEY, this::work));
          guard.tryRun(KEY, this::work);
          assertThat(recorder.calls()).containsExactly("pay ran", "pay already_done");
          assertThat(Recorder.ancestorsOf(recorder.named("work").get(0)))
              .containsExactly("repeatguard.call", "request");
          assertThat(recorder.named("repeatguard.call"))
              .extracting(call -> call.getHighCardinalityKeyValue("repeatguard.key").getValue())
              .containsOnly(KEY.reference());
          assertThat(registry.getCurrentObservation()).isNull();
        });
  }

  @Test
  void aFailureAndItsDoubtAndItsRecoveryAreObserved() {
    IOException failure = new IOException();
    withGuard(
        guard -> {
          assertThatThrownBy(
                  () ->
                      guard.tryRun(
                          KEY,
                          Codec.string(),
                          () -> {
                            throw failure;
                          },
                          Optional::empty))
              .isSameAs(failure);
          guard.tryRun(KEY, this::work);
          guard.tryRun(KEY, Codec.string(), () -> "again", () -> Optional.of("found"));
          assertThat(recorder.calls())
              .containsExactly("pay failed", "pay in_doubt", "pay replayed");
          assertThat(recorder.named("repeatguard.call").get(0).getError()).isSameAs(failure);
        });
  }

  @Test
  void aStageIsObservedUntilItCompletes() {
    withGuard(
        guard -> {
          CompletableFuture<String> later = new CompletableFuture<>();
          var unused = guard.tryRunAsync(KEY, () -> later);
          guard.tryAcquireAsync(KEY).toCompletableFuture().join();
          await().until(() -> recorder.calls().equals(List.of("pay in_progress")));
          later.completeExceptionally(new IOException());
          await().until(() -> recorder.calls().equals(List.of("pay in_progress", "pay failed")));
        });
  }

  @Test
  void aClaimIsObservedOnceUntilItIsSettled() {
    withGuard(
        guard -> {
          ((Claim<Void>) guard.tryAcquire(KEY)).close();
          try (var claim = (Claim<Void>) guard.tryAcquireAsync(KEY).toCompletableFuture().join()) {
            assertThat(recorder.calls()).containsExactly("pay failed");
            claim.complete();
          }
          assertThat(recorder.calls()).containsExactly("pay failed", "pay ran");
        });
  }

  @Test
  void aBatchAndATokenAndAnAnnotatedCallAreEachOneObservation() {
    Contexts.IN_MEMORY
        .withBean(ObservationRegistry.class, this::recording)
        .withBean(Mail.class)
        .run(
            context -> {
              RepeatGuard guard = context.getBean(RepeatGuard.class);
              for (var ids : List.of(List.of(1), List.of(1, 2), List.of(2), List.<Integer>of())) {
                guard.tryRunAll((Integer id) -> Key.id("book", id), ids, won -> work());
              }
              FormTokens tokens = guard.formTokens(Duration.ofMinutes(1));
              tokens.tryRun("ann", "cart", tokens.issue("ann", "cart"), () -> "done");
              context.getBean(Mail.class).send("ann");
              assertThat(recorder.calls())
                  .containsExactly(
                      "book ran", "book ran", "book already_done", "form ran", "mail ran");
              assertThat(recorder.named("work"))
                  .extracting(Recorder::ancestorsOf)
                  .containsOnly(List.of("repeatguard.call"));
            });
  }

  @Test
  void aHandlerThatThrowsChangesNoOutcome() {
    registry
        .observationConfig()
        .observationHandler(
            new Recorder() {
              @Override
              public void onScopeClosed(Observation.Context context) {
                throw new IllegalStateException("The tracer is broken");
              }

              @Override
              public void onStop(Observation.Context context) {
                onScopeClosed(context);
              }
            });
    try (LogLines log = new LogLines()) {
      withGuard(
          guard -> {
            assertThat(guard.tryRun(KEY, () -> {})).isInstanceOf(Outcome.Ran.class);
            assertThat(guard.tryRun(KEY, () -> {})).isInstanceOf(Outcome.AlreadyDone.class);
          });
      assertThat(log.lines).contains("WARNING Could not observe the call of " + KEY.reference());
    } finally {
      registry.setCurrentObservationScope(null);
    }
  }

  @Test
  void withNoRegistryACallHasNoSpan() {
    Contexts.IN_MEMORY.run(
        context -> {
          try (var claim =
              (ManagedClaim<Void>) context.getBean(RepeatGuard.class).tryAcquire(KEY)) {
            assertThat(claim.span()).isSameAs(Span.NONE);
          }
        });
  }

  private void work() {
    Observation.createNotStarted("work", registry).observe(() -> {});
  }

  private ObservationRegistry recording() {
    registry.observationConfig().observationHandler(recorder);
    return registry;
  }

  private void withGuard(ThrowingConsumer<RepeatGuard> test) {
    Contexts.IN_MEMORY
        .withBean(ObservationRegistry.class, this::recording)
        .run(context -> test.accept(context.getBean(RepeatGuard.class)));
  }
}
