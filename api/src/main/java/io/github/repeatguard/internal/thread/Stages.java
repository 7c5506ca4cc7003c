package io.github.repeatguard.internal.thread;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The few things that {@link CompletableFuture} lacks. */
public final class Stages {
  private Stages() {}

  /** Returns what a stage failed with, less the wrapper that dependent stages add. */
  public static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** Waits for the value, or throws the unchecked failure itself. */
  public static <T extends @Nullable Object> T join(CompletableFuture<T> stage) {
    try {
      return stage.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /** Repeats a step until it gives a value or fails. Steps that end at once use up no stack. */
  public static <T> CompletableFuture<T> untilPresent(
      Supplier<CompletableFuture<Optional<T>>> step) {
    CompletableFuture<T> result = new CompletableFuture<>();
    repeat(step, result);
    return result;
  }

  private static <T> void repeat(
      Supplier<CompletableFuture<Optional<T>>> step, CompletableFuture<T> result) {
    CompletableFuture<Optional<T>> next;
    try {
      do {
        next = step.get();
      } while (next.isDone() && next.join().isEmpty());
    } catch (Throwable failure) {
      result.completeExceptionally(failure);
      return;
    }
    var unused =
        next.whenComplete(
            (value, failure) -> {
              if (failure != null) {
                result.completeExceptionally(failure);
              } else {
                value.ifPresentOrElse(result::complete, () -> repeat(step, result));
              }
            });
  }
}
