package io.github.repeatguard.internal.run;

import io.github.repeatguard.Action;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.internal.event.Span;
import io.github.repeatguard.internal.thread.Stages;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Puts a call inside its span, and ends the span as the call ends. */
final class Spans {
  private Spans() {}

  /** Runs a step on this thread. If it throws, the span fails, and otherwise it goes to ending. */
  @SuppressWarnings("try") // the scope is only there to be closed
  static <R, X extends Exception> R inside(Span span, Action<R, X> step, BiConsumer<Span, R> ending)
      throws X {
    R result;
    try (Span.Scope scope = span.enter()) {
      result = step.run();
    } catch (Throwable failure) {
      span.fail(failure);
      throw failure;
    }
    ending.accept(span, result);
    return result;
  }

  /** Ends a span with an outcome. A claim ends its own, later. */
  static void endUnlessClaimed(Span span, @Nullable Object result) {
    if (result instanceof Outcome<?> outcome) {
      span.end(outcome);
    }
  }

  /** A batch has run if any of it has, and otherwise goes by its first key. */
  static void endBatch(Span span, List<Outcome<Void>> outcomes) {
    outcomes.stream()
        .filter(Outcome.Ran.class::isInstance)
        .findFirst()
        .or(() -> outcomes.stream().findFirst())
        .ifPresent(span::end);
  }

  static void endAfter(Span span, CompletionStage<?> stage) {
    if (!span.equals(Span.NONE)) {
      var unused =
          stage.whenComplete(
              (result, failure) -> {
                if (failure == null) {
                  endUnlessClaimed(span, result);
                } else {
                  span.fail(Stages.unwrap(failure));
                }
              });
    }
  }
}
