package io.github.repeatguard.internal.claim;

import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;

/** What a try at a key came to. */
public sealed interface Answer permits Hold, Answer.Taken {
  /** The key is somebody else's, whose entry has this value. */
  record Taken(Stored value) implements Answer {
    /** Stands for an entry that is known to be running, and whose value is not at hand. */
    static Taken running(Register register) {
      return new Taken(register.value(State.RUNNING, Stored.NOTHING));
    }
  }
}
