package io.github.repeatguard;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InProgress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Results whose work is not over when the action returns. */
class LaterWorkTest extends TwoNodes {
  interface Jobs {
    @RepeatGuarded
    Object start();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the guard is to find them
  static Stream<Function<Future<?>, Object>> wrappings() {
    return Stream.of(
        task -> task,
        Optional::of,
        List::of,
        task -> Map.of("tasks", List.of(task)),
        task -> new Object[] {"first", task},
        CompletableFuture::completedFuture);
  }

  @ParameterizedTest
  @MethodSource("wrappings")
  void aSubmittedTaskHoldsTheKeyAndOnlyItsSuccessIsRecorded(Function<Future<?>, Object> wrap) {
    FutureTask<String> failing =
        new FutureTask<>(TwoNodes.<String, IOException>throwing(new IOException())::run);
    assertThat(a.tryRun(KEY, () -> wrap.apply(failing))).extracting("confirmed").isEqualTo(false);
    world.sleep(LEASE.multipliedBy(2));
    assertThat(run(b)).isEqualTo(new InProgress<>());
    failing.run();
    world.sleep(ofSeconds(1));

    FutureTask<String> working = new FutureTask<>(() -> "done");
    assertThat(b.tryRun(KEY, () -> wrap.apply(working)).ran()).isTrue();
    working.run();
    world.sleep(ofSeconds(1));
    assertThat(run(a)).isEqualTo(new AlreadyDone<>());
  }

  static Stream<Object> lazyResults() {
    Callable<String> callable = () -> "later";
    Flow.Publisher<String> publisher = subscriber -> {};
    return Stream.of(callable, publisher, Stream.of(1), Optional.of(publisher), List.of(callable));
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("lazyResults")
  void workThatCannotBeFollowedIsRefusedAtEveryDoorAndNeverRecorded(Object lazy) {
    FormTokens forms = a.formTokens(LEASE);
    String token = forms.issue("ann", "pay");
    for (Runnable door :
        List.<Runnable>of(
            () -> a.tryRun(KEY, () -> lazy),
            () -> a.proxy(Jobs.class, () -> lazy).start(),
            () -> forms.tryRun("ann", "pay", token, () -> lazy))) {
      for (int tries = 0; tries < 2; tries++) {
        assertThatIllegalArgumentException()
            .isThrownBy(door::run)
            .withMessageContaining("cannot follow");
      }
    }
    var async = a.tryRunAsync(KEY, () -> completedFuture(lazy));
    world.sleep(MOMENT);
    assertThat(async).isCompletedExceptionally();
    assertThat(run(b).ran()).isTrue();
  }
}
