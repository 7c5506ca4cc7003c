package io.github.repeatguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void aWholeRunIsTheRaceWithTransactionsBatchesAndListeners() {
    Options options = Options.parse();

    assertThat(options.parts(Site.POSTGRESQL))
        .containsExactly(Part.RACE, Part.TRANSACTIONS, Part.BATCHES, Part.LISTENERS);
    assertThat(options.parts(Site.REDIS)).containsExactly(Part.RACE, Part.BATCHES);
    assertThat(options.parts(Site.H2)).containsExactly(Part.RACE, Part.TRANSACTIONS, Part.BATCHES);
    assertThat(options.parts(Site.MEMORY)).isEmpty();
    assertThat(options.sites()).doesNotContain(Site.MYSQL);
    assertThat(options.loads(Site.ZOOKEEPER)).containsExactly(Load.values());
    assertThat(options.loads(Site.POSTGRESQL)).doesNotContain(Load.DELAYED);
  }

  @Test
  void otherPartsAndMySqlRunByName() {
    assertThat(Options.parse("--part=steady,rows").parts(Site.MARIADB))
        .containsExactly(Part.STEADY);
    assertThat(Options.parse("--part=batches").parts(Site.H2)).containsExactly(Part.BATCHES);
    assertThat(Options.parse("mysql").sites()).containsExactly(Site.MYSQL);
  }

  @Test
  void aLoadNarrowsTheRunToThatRace() {
    Options options = Options.parse("Redis", "--load", "200,storm", "--only", "redis$", "-J-Xss1m");

    assertThat(options.parts(Site.REDIS)).containsExactly(Part.RACE);
    assertThat(options.loads()).containsExactly(Load.SERVLET, Load.STORM);
    assertThat(options.wants("repeatguard-redis")).isTrue();
    assertThat(options.wants("repeatguard-redisson")).isFalse();
    assertThat(options.jvmOptions).containsExactly("-Xss1m");
  }

  @Test
  void aRunThatWouldMeasureNothingIsRefused() {
    assertThatThrownBy(() -> Options.parse("mongo")).hasMessageContaining("mongo");
    assertThatThrownBy(() -> Options.parse("--runs=0")).hasMessageContaining("above 0");
    assertThatThrownBy(() -> Options.parse("h2", "--load=1ms")).hasMessageContaining("No such");
    assertThatThrownBy(() -> Options.parse("--report")).hasMessageContaining("--out");
  }
}
