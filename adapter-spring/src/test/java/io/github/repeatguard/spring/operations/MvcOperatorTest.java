package io.github.repeatguard.spring.operations;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.TenantSource;
import io.github.repeatguard.spring.RequestCaller;
import io.github.repeatguard.testsupport.LocalServer;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import redis.clients.jedis.Jedis;

/** Spring MVC on Tomcat, with a Redis that has a password. */
class MvcOperatorTest extends OperatorCases {
  private static final String IN_MEMORY = "repeatguard.provider=in-memory";

  private final LocalServer redis =
      LocalServer.redis().password("hunter2").option("appendonly", "yes").start();

  @Override
  Shop start(List<String> properties) {
    Stream<String> store =
        Stream.of("repeatguard.provider=redis", "repeatguard.url=" + redis.url());
    return Shop.onMvc(List.of(), Stream.concat(store, properties.stream()).toArray(String[]::new));
  }

  @AfterAll
  void stopRedis() {
    redis.close();
  }

  /** An ellipsis in the manual stands for the rest of a JSON string. */
  @Test
  void theManualsCommandsPrintWhatTheManualShows() throws Exception {
    shop.breakOff("17");
    shop.breakOff("18");
    String variables = "";
    int curls = 0;
    for (String step : String.join("", blocksOfTheManual("console")).split("(?m)^\\$ ", -1)) {
      String command = step.lines().findFirst().orElse("");
      if (command.startsWith("curl ")) {
        String shown =
            Stream.of(step.substring(command.length()).strip().split("…", -1))
                .map(Pattern::quote)
                .collect(joining("[^\"]*"));
        assertThat(shop.shell(variables + command)).as(command).matches(shown);
        curls++;
      } else {
        variables += command + "\n";
      }
    }
    assertThat(curls).isEqualTo(7);
  }

  @Test
  void theStoreShowsWhatIsWrongWithItAndNeverItsPassword() throws Exception {
    assertThat(redis.url()).contains("hunter2");
    try (Jedis admin = new Jedis("127.0.0.1", redis.port())) {
      admin.auth("hunter2");
      admin.configSet("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru");
      try {
        assertThat(shop.curl("sam", "", ENDPOINT))
            .contains("allkeys-lru", ":" + redis.port())
            .doesNotContain("hunter2");
      } finally {
        admin.configSet("maxmemory", "0");
      }
    }
  }

  @Test
  void anAnnotatedHandlersKeyIsFoundByItsOperation() throws Exception {
    shop.curl("ann", "-X POST -H 'Idempotency-Key: box'", "/orders/19/ship");
    String search = ENDPOINT + "?idempotencyKey=box&user=ann&operation=Shipping.ship";
    assertThat(shop.curl("sam", "", search)).contains("Shipping.ship:", "DONE", " 200");
  }

  @Test
  void theEndpointIsNotExposedByDefault() throws Exception {
    try (Shop plain = Shop.onMvc(List.of(), IN_MEMORY)) {
      assertThat(plain.curl("olga", "", ENDPOINT)).endsWith(" 404");
    }
  }

  static class Gateway {
    @Bean
    RequestCaller caller() {
      return request -> request.getHeader("X-Gateway");
    }

    @Bean
    TenantSource tenants() {
      return () ->
          RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes bound
              ? bound.getRequest().getHeader("X-Shop")
              : null;
    }
  }

  @Test
  void withNoRoleNamedATenantsKeyIsFoundAndNobodyWrites() throws Exception {
    try (Shop open =
        Shop.onMvc(
            List.of(Gateway.class),
            IN_MEMORY,
            "management.endpoints.web.exposure.include=*",
            "management.endpoints.access.default=unrestricted")) {
      open.pay("21", "X-Gateway: cy", "X-Shop: north");
      String search = ENDPOINT + "?idempotencyKey=pay-21&user=cy&tenant=";
      assertThat(open.curl("olga", "", search + "south")).endsWith(" 404");
      // The operator's own tenant must not count.
      String found = open.curl("olga", "-H 'X-Shop: south'", search + "north");
      String key = ENDPOINT + "/" + referenceIn(found);
      assertThat(open.curl("olga", "-X DELETE", key)).endsWith(" 403");
      assertThat(open.curl("olga", MARK_DONE, key)).endsWith(" 403");
      assertThat(open.curl("olga", "", key)).contains("DONE");
    }
  }
}
