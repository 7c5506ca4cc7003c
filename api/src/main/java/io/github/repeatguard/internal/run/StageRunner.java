package io.github.repeatguard.internal.run;

import io.github.repeatguard.Action;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The calls that annotated methods need beyond the public ones. Every guard and view has it. */
public interface StageRunner {
  /**
   * Like {@link RepeatGuard#tryRunAsync}, but it waits for a running call as the policy says, and
   * throws what the store or the action throws on this thread. A repeat's stage is complete.
   */
  <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> tryRunStage(
      Key key, @Nullable Codec<T> replay, Action<? extends CompletionStage<T>, X> action) throws X;

  /** The work of a batch, which also learns of the keys that were not won. */
  @FunctionalInterface
  interface BatchStep<X extends Exception> {
    /** Takes, for each key in order, its repeat, or null if this call has won it. */
    void run(List<Outcome.@Nullable Repeat<Void>> repeats) throws X;

    /**
     * After {@link #run} has thrown, returns how many of the won keys it had finished before the
     * one that failed. Those count as a success. With -1, all the keys fail together.
     */
    default int finishedBeforeFailure() {
      return -1;
    }
  }

  /** Like {@link RepeatGuard#tryRunAll}, but the step is called also if no key was won. */
  <X extends Exception> List<Outcome<Void>> tryRunAll(List<Key> keys, BatchStep<X> step) throws X;
}
