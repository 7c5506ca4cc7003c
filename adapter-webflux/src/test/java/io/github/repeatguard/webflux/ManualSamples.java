package io.github.repeatguard.webflux;

import io.github.repeatguard.RepeatGuard;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** The sample of docs/webflux.md, here so that the build compiles it. */
final class ManualSamples {
  private ManualSamples() {}

  static WebFilter repeatGuardFilter(RepeatGuard guard, ServerCodecConfigurer codecs) {
    return RepeatGuardWebFilter.builder(guard)
        .exclude("/login", "/api/search/*")
        .caller(exchange -> Mono.justOrEmpty(exchange.<String>getAttribute("accountId")))
        .codecs(codecs)
        .build();
  }
}
