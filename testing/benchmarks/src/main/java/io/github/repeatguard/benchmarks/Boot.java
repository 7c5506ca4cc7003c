package io.github.repeatguard.benchmarks;

import org.springframework.boot.builder.SpringApplicationBuilder;

/** The settings that the measured Spring Boot applications share. */
final class Boot {
  private Boot() {}

  static SpringApplicationBuilder application(Class<?>... sources) {
    return new SpringApplicationBuilder(sources)
        .properties(
            "spring.main.banner-mode=off",
            "spring.main.web-application-type=none",
            "logging.level.root=warn");
  }

  /** Returns the properties that keep the keys in the application's own database. */
  static String[] onDatabase(Bench bench) {
    return new String[] {
      "spring.datasource.url=" + bench.server().url(), "repeatguard.provider=jdbc"
    };
  }
}
