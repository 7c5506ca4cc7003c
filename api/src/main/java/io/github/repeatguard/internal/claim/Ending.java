package io.github.repeatguard.internal.claim;

import io.github.repeatguard.internal.store.Stored;
import io.github.repeatguard.internal.store.Stored.State;
import org.jspecify.annotations.Nullable;

/** What a settled claim leaves in the store. */
@SuppressWarnings("ArrayRecordComponent") // never compared by content
public record Ending(@Nullable State state, byte[] result) {
  /** No entry, so that a retry runs. */
  public static final Ending FREE = new Ending(null, Stored.NOTHING);

  /** A success with no result. */
  public static final Ending DONE = new Ending(State.DONE, Stored.NOTHING);
}
