package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Each handler gets a request with and without the filter, and must answer both alike. */
abstract class WithAndWithout extends TwoServers {
  static void say(HttpServletResponse response, String text) throws IOException {
    response.getOutputStream().write(text.getBytes(UTF_8));
  }

  /** Also checks that a replay is the same again, and returns the text that all three had. */
  String same(Call call, Site.Handler handler) {
    handle(handler);
    Call keyed = call.key(UUID.randomUUID().toString());
    Call.Reply bare = keyed.header(Site.NO_FILTER, "1").to(one);
    Call.Reply first = keyed.to(one);
    Call.Reply again = onceSettled(keyed);
    assertThat(summary(first)).as("through the filter").isEqualTo(summary(bare));
    assertThat(summary(again)).as("sent again").isEqualTo(summary(bare));
    assertThat(first.replayed()).isFalse();
    assertThat(again.replayed()).isEqualTo(bare.status() < 400);
    return bare.text();
  }

  private static List<Object> summary(Call.Reply reply) {
    return Arrays.asList(
        reply.status(),
        reply.header("Content-Type"),
        reply.header("Content-Language"),
        reply.header("Location"),
        reply.header("Link"),
        reply.header("Last-Modified"),
        reply.body());
  }
}
