package io.github.repeatguard.spi;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a store holds for one key. Entries are equal by content.
 *
 * @param token proves ownership of the entry
 * @param value opaque to providers; it is not copied, so nobody may change it
 */
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode below go by content
public record Entry(String token, byte[] value) {
  /** Refuses nulls. */
  public Entry {
    Objects.requireNonNull(token, "token");
    Objects.requireNonNull(value, "value");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Entry that
        && token.equals(that.token)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * token.hashCode() + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return "Entry[" + token + ", " + value.length + " bytes]";
  }
}
