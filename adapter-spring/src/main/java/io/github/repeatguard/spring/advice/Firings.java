package io.github.repeatguard.spring.advice;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;

/** Works out which firing of its schedules a job was called for, since Spring does not say. */
final class Firings {
  /** A firing is named by its start, and lasts until the next. */
  record Firing(Instant start, Instant end) {}

  private interface Schedule {
    @Nullable Firing at(Instant now);
  }

  private final List<Schedule> schedules;

  /**
   * @param values resolves the placeholders and expressions in an attribute
   */
  Firings(List<Scheduled> annotations, UnaryOperator<String> values) {
    this.schedules = annotations.stream().flatMap(each -> schedulesOf(each, values)).toList();
  }

  /** Returns the latest firing, or null for a job that has no period. */
  @Nullable Firing at(Instant now) {
    return schedules.stream()
        .map(schedule -> schedule.at(now))
        .filter(Objects::nonNull)
        .max(Comparator.comparing(Firing::start))
        .orElse(null);
  }

  private static Stream<Schedule> schedulesOf(Scheduled annotation, UnaryOperator<String> values) {
    String cron = values.apply(annotation.cron());
    if (!cron.isEmpty() && !cron.equals(Scheduled.CRON_DISABLED)) {
      String zone = values.apply(annotation.zone());
      return Stream.of(
          new Cron(
              CronExpression.parse(cron),
              zone.isEmpty()
                  ? ZoneId.systemDefault()
                  : StringUtils.parseTimeZoneString(zone).toZoneId()));
    }
    DurationFormat.Unit unit =
        DurationFormat.Unit.fromChronoUnit(annotation.timeUnit().toChronoUnit());
    return Stream.of(
            String.valueOf(annotation.fixedRate()),
            String.valueOf(annotation.fixedDelay()),
            values.apply(annotation.fixedRateString()),
            values.apply(annotation.fixedDelayString()))
        .filter(text -> !text.isEmpty())
        .map(text -> DurationFormatterUtils.detectAndParse(text, unit).toMillis())
        .filter(millis -> millis > 0)
        .map(Period::new);
  }

  private record Cron(CronExpression expression, ZoneId zone) implements Schedule {
    /** A scheduler counts on another clock than the wall's, and so may call a little early. */
    private static final Duration EARLY = Duration.ofMillis(100);

    /** The 29th of February falls on a given weekday at least once in this time. */
    private static final Duration LONGEST_GAP = Duration.ofDays(41 * 366);

    @Override
    public @Nullable Firing at(Instant now) {
      Instant limit = now.plus(EARLY);
      // An expression can only look ahead, so start ever further back until a firing is found.
      Duration back = Duration.ofSeconds(1);
      while (after(limit.minus(back)).isAfter(limit)) {
        if (back.compareTo(LONGEST_GAP) > 0) {
          return null;
        }
        back = back.multipliedBy(2);
      }
      Instant start = after(limit.minus(back));
      Instant end = after(start);
      while (!end.isAfter(limit)) {
        start = end;
        end = after(start);
      }
      return new Firing(start, end);
    }

    private Instant after(Instant time) {
      ZonedDateTime next = expression.next(time.atZone(zone));
      return next == null ? Instant.MAX : next.toInstant();
    }
  }

  /** A fixed rate or delay. Its periods count from 1970, so that all nodes agree on them. */
  private static final class Period implements Schedule {
    private final long millis;

    /** The number of the period that this node was last called for. */
    private final AtomicLong last = new AtomicLong();

    Period(long millis) {
      this.millis = millis;
    }

    @Override
    public Firing at(Instant now) {
      long time = now.toEpochMilli();
      // A node that fires near a boundary lands on either side of it. When it comes twice in one
      // period, and the second time in its last quarter, that call is for the next.
      long nearest = (time + millis / 4) / millis;
      long number = last.updateAndGet(before -> before == time / millis ? nearest : time / millis);
      return new Firing(
          Instant.ofEpochMilli(number * millis), Instant.ofEpochMilli((number + 1) * millis));
    }
  }
}
