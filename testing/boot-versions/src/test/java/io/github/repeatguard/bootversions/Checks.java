package io.github.repeatguard.bootversions;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.LockProvider;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** What every provider must do on every version. */
final class Checks {
  private Checks() {}

  static Key freshKey() {
    return Key.id("order", UUID.randomUUID());
  }

  static void assertGuards(String url, String provider) {
    try (RepeatGuard guard = RepeatGuard.builder().url(url).provider(provider).build()) {
      assertGuards(guard);
    }
  }

  static void assertGuards(LockProvider provider) {
    try (provider;
        RepeatGuard guard = RepeatGuard.of(provider)) {
      assertGuards(guard);
    }
  }

  /** Sends each of the four commands. */
  static void assertGuards(RepeatGuard guard) {
    Key key = freshKey();
    assertThat(guard.tryRun(key, () -> "ran")).isEqualTo(new Outcome.Ran<>("ran", true));
    assertThat(guard.tryRun(key, () -> "ran")).isInstanceOf(Outcome.AlreadyDone.class);
    guard.forceRelease(key);
    assertThat(guard.inspect(key)).isEmpty();
    assertThat(guard.tryRun(key, () -> "ran").ran()).isTrue();
  }

  /** Returns the first of these classes that this version has. */
  static Class<?> firstPresent(String... names) {
    return Stream.of(names)
        .filter(name -> ClassUtils.isPresent(name, null))
        .map(name -> ClassUtils.resolveClassName(name, null))
        .findFirst()
        .orElseThrow();
  }
}
