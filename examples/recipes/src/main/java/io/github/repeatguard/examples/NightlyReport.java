package io.github.repeatguard.examples;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.time.LocalDate;
import java.util.function.Consumer;

/** A job that one node runs. */
record NightlyReport(RepeatGuard guard, Consumer<LocalDate> mailer) {
  void onSchedule(LocalDate day) {
    guard
        .with(p -> p.withWindow(Duration.ofDays(2)).withMaxHold(Duration.ofHours(1)))
        .tryRun(Key.id("nightly-report", day), () -> mailer.accept(day));
  }
}
