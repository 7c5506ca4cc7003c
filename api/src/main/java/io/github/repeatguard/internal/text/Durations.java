package io.github.repeatguard.internal.text;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Policy;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads durations as people type them: {@code 500ms}, {@code 5 S}, {@code 1h 30m}, {@code PT1H}.
 */
public final class Durations {
  // "1.500s" and "1,500ms" mean different things in different countries, so neither matches.
  private static final Pattern TERM =
      Pattern.compile(
          "\\G\\h*(?![1-9]\\d{0,2}\\.\\d{3}\\D)(\\d{1,15}(?:\\.\\d{1,9})?)\\h*([a-z]+)\\h*");

  /** The longest TTL that a provider must take. */
  public static final Duration LONGEST = Duration.ofDays(366);

  private static final Duration SHORTEST = Duration.ofMillis(1);

  private Durations() {}

  /** Returns the nearest duration that a provider takes as a TTL. */
  public static Duration asTtl(Duration duration) {
    return duration.compareTo(SHORTEST) < 0
        ? SHORTEST
        : duration.compareTo(LONGEST) > 0 ? LONGEST : duration;
  }

  /** Returns the duration, unless it is out of the range of a TTL. */
  public static Duration positive(String name, Duration duration) {
    if (requireNonNull(duration, name).compareTo(SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "A " + name + " must be from 1 ms to 366 days, but is " + duration);
    }
    return duration;
  }

  /**
   * Returns the change that a setting makes to a policy, which is none if it is blank.
   *
   * @throws IllegalArgumentException with the setting's name, if a policy would refuse it
   */
  public static UnaryOperator<Policy> change(
      String setting, @Nullable String text, BiFunction<Policy, Duration, Policy> setter) {
    if (text == null || text.isBlank()) {
      return UnaryOperator.identity();
    }
    try {
      Duration duration = parse(text);
      var unused = setter.apply(Policy.defaults(), duration);
      return policy -> setter.apply(policy, duration);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot use " + setting + " = \"" + Printable.of(text) + "\". " + e.getMessage(), e);
    }
  }

  public static Duration parse(String typed) {
    String text = typed.strip().toLowerCase(Locale.ROOT);
    try {
      if (text.equals("0")) {
        return Duration.ZERO;
      } else if (text.startsWith("p")) {
        return Duration.parse(text);
      }
      BigDecimal millis = BigDecimal.ZERO;
      Matcher term = TERM.matcher(text);
      while (term.find()) {
        BigDecimal unit = BigDecimal.valueOf(millisIn(term.group(2)));
        millis = millis.add(new BigDecimal(term.group(1)).multiply(unit));
        if (term.end() == text.length()) {
          return Duration.ofMillis(millis.setScale(0, RoundingMode.UP).longValueExact());
        }
      }
      throw unreadable();
    } catch (DateTimeParseException | ArithmeticException e) {
      throw unreadable();
    }
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1_000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> throw unreadable();
    };
  }

  private static IllegalArgumentException unreadable() {
    return new IllegalArgumentException(
        "A duration needs a unit (ms, s, m, h or d) and no sign or thousands separator, as in"
            + " 1500ms, 1.5s, 24h or PT1H");
  }
}
