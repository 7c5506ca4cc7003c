package io.github.repeatguard.internal.claim;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a try at a key came to. */
public sealed interface Answer {
  /**
   * The key is somebody else's.
   *
   * @param value what its entry means now, so never pending or linked
   * @param token its entry's token, or null if no entry of the store's stands behind the value
   */
  record Taken(Stored value, @Nullable String token) implements Answer {
    /** Stands for an entry that is known to be running, and whose value is not at hand. */
    static Taken running(Register register) {
      return new Taken(register.value(State.RUNNING, Stored.NOTHING), null);
    }

    /** Returns whether the same request is running, so that waiting may change the answer. */
    boolean isRunning(Register register) {
      return value.state == State.RUNNING && register.isSameRequest(value);
    }
  }

  /** The caller may do the work. */
  sealed interface Won extends Answer permits Hold, JoinedRow, Unguarded {
    Register register();

    /**
     * Ends the claim, and says whether the key was held throughout and the store has its ending.
     */
    CompletableFuture<Boolean> settle(Route route, Ending ending);
  }

  /** The store is down, and the policy says to run all the same. */
  record Unguarded(Register register) implements Won {
    @Override
    public CompletableFuture<Boolean> settle(Route route, Ending ending) {
      return completedFuture(false);
    }
  }
}
