package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void theDefaultIsEverythingWithFiveRounds() {
    Options options = Options.parse();

    assertThat(options.sites()).hasSize(Site.values().length - 1).doesNotContain(Site.MYSQL);
    assertThat(Options.parse("mysql").sites()).containsExactly(Site.MYSQL);
    assertThat(options.loads()).containsExactly(Load.values());
    assertThat(options.variants(Site.POSTGRESQL)).containsExactly(Variant.values());
    assertThat(options.variants(Site.H2)).containsExactly(Variant.WINDOW);
    assertThat(options.rounds()).isEqualTo(5);
  }

  @Test
  void aLoadNarrowsTheRunToThatRace() {
    Options options =
        Options.parse(
            "Redis", "--load", "200,storm", "--variant=1ms", "--only", "redis$", "-J-Xss1m");

    assertThat(options.parts(Site.REDIS)).containsExactly(Part.RACE);
    assertThat(options.loads()).containsExactly(Load.SERVLET, Load.STORM);
    assertThat(options.variants(Site.REDIS)).containsExactly(Variant.DELAY);
    assertThat(options.wants("repeatguard-redis")).isTrue();
    assertThat(options.wants("repeatguard-redisson")).isFalse();
    assertThat(options.jvmOptions).containsExactly("-Xss1m");
  }

  @Test
  void aRunThatWouldMeasureNothingIsRefused() {
    assertThatThrownBy(() -> Options.parse("mongo")).hasMessageContaining("mongo");
    assertThatThrownBy(() -> Options.parse("--rounds=0")).hasMessageContaining("above 0");
    assertThatThrownBy(() -> Options.parse("h2", "--variant=1ms")).hasMessageContaining("No such");
  }
}
