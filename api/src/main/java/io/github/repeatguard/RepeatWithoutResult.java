package io.github.repeatguard;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the repeats that have no result share. They are equal by kind, whatever their key. */
abstract class RepeatWithoutResult {
  private final @Nullable Key key;

  RepeatWithoutResult(@Nullable Key key) {
    this.key = key;
  }

  /** Returns the {@linkplain Key#reference reference} of the key that the guard refused. */
  public final Optional<String> reference() {
    return Optional.ofNullable(key).map(Key::reference);
  }

  @Override
  @SuppressWarnings("EqualsGetClass") // the class is the kind, and each is final
  public final boolean equals(@Nullable Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final int hashCode() {
    return getClass().getName().hashCode();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[]";
  }
}
