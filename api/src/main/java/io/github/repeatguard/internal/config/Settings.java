package io.github.repeatguard.internal.config;

import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.text.Durations;
import io.github.repeatguard.internal.text.Printable;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code repeatguard.*} settings. A blank one counts as not set. */
public record Settings(Function<String, @Nullable String> source) {
  public static final Settings SYSTEM = new Settings(Settings::fromSystem);

  public @Nullable String get(String name) {
    String value = source.apply("repeatguard." + name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  public String namespace() {
    String namespace = get("namespace");
    return namespace == null ? "repeatguard" : namespace(namespace);
  }

  public static String namespace(String text) {
    String namespace = text.strip();
    if (!namespace.matches("[A-Za-z0-9_-]{1,32}")) {
      throw new IllegalArgumentException(
          "The namespace \""
              + Printable.of(text)
              + "\" must be 1 to 32 ASCII letters, digits, - and _");
    }
    return namespace.toLowerCase(Locale.ROOT);
  }

  public boolean acceptsLoss() {
    String value = get("accept-loss");
    // These are the words that Spring takes for the same property.
    if (value != null && !value.matches("(?i)true|yes|on|1|false|no|off|0")) {
      throw new IllegalArgumentException(
          "repeatguard.accept-loss must be true or false, but is \"" + Printable.of(value) + "\"");
    }
    return value != null && value.matches("(?i)true|yes|on|1");
  }

  public Policy policy() {
    Policy policy = apply(Policy.defaults(), "lease", Policy::withLease);
    policy = apply(policy, "content-window", Policy::withContentWindow);
    return apply(policy, "id-window", Policy::withIdWindow);
  }

  private Policy apply(Policy policy, String name, BiFunction<Policy, Duration, Policy> setter) {
    return Durations.change("repeatguard." + name, get(name), setter).apply(policy);
  }

  private static @Nullable String fromSystem(String name) {
    String property = System.getProperty(name);
    return property != null && !property.isBlank()
        ? property
        : System.getenv(name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"));
  }
}
