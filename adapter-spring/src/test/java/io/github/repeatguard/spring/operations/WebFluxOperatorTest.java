package io.github.repeatguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spring.Contexts;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SecurityContext;

/** WebFlux on Reactor Netty. */
class WebFluxOperatorTest extends OperatorCases {
  @Override
  Shop start(List<String> properties) throws ClassNotFoundException {
    return Shop.onWebFlux(
        Stream.concat(Stream.of("repeatguard.provider=in-memory"), properties.stream())
            .toArray(String[]::new));
  }

  @Test
  void theHandlerHasTheCallInItsContext() throws Exception {
    assertThat(shop.curl("ann", "-X POST", "/parent")).isEqualTo("repeatguard.call 200");
  }

  @Test
  void aStarLetsACallerWithNoLoginWrite() {
    Contexts.IN_MEMORY
        .withPropertyValues("repeatguard.endpoint.write-role=*")
        .run(
            context -> {
              Key key = Key.id("pay", 1);
              RepeatGuard guard = context.getBean(RepeatGuard.class);
              guard.tryRun(key, () -> {});
              try (LogLines log = new LogLines()) {
                context
                    .getBean(GuardEndpoint.class)
                    .release(SecurityContext.NONE, key.reference(), null);
                assertThat(log.lines).singleElement().asString().contains("An anonymous caller");
              }
              assertThat(guard.inspect(key)).isEmpty();
            });
  }
}
