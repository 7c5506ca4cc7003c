package io.github.repeatguard.internal.run;

import io.github.repeatguard.Action;
import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** How an annotated method that returns a stage is run. Every guard and view has it. */
public interface StageRunner {
  /**
   * Like {@link RepeatGuard#tryRunAsync}, but it waits for a running call as the policy says, and
   * throws what the store or the action throws on this thread. A repeat's stage is complete.
   */
  <T extends @Nullable Object, X extends Exception> CompletionStage<Outcome<T>> tryRunStage(
      Key key, @Nullable Codec<T> replay, Action<? extends CompletionStage<T>, X> action) throws X;
}
