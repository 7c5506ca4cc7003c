package io.github.repeatguard.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.repeatguard.Key;
import java.util.stream.Stream;

final class KeyAssertions {
  private KeyAssertions() {}

  static Key keyOf(Object part) {
    return Key.of("content", "first", part);
  }

  static void assertOneKey(Object... parts) {
    assertThat(Stream.of(parts).map(KeyAssertions::keyOf).distinct()).hasSize(1);
  }

  static void assertDifferentKeys(Object... parts) {
    assertThat(Stream.of(parts).map(KeyAssertions::keyOf)).doesNotHaveDuplicates();
  }

  static void assertRefused(Object part, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keyOf(part))
        .withMessageContainingAll(words);
  }
}
