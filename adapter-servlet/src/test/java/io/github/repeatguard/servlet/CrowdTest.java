package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrowdTest extends TwoServers {
  private static final int CROWD = 200;

  @ParameterizedTest
  @ValueSource(strings = {"digest", "browser", "key", "token"})
  void twoHundredIdenticalRequestsAtOnceRunTheHandlerOnce(String mode) {
    filter(builder -> builder.waitUpTo(Duration.ofMinutes(1)));
    Call call =
        switch (mode) {
          case "digest" -> ORDER;
          case "browser" -> ORDER.browser();
          case "key" -> KEYED;
          default ->
              Call.post("/form/a").by("ann").token(Call.get("/form/a").by("ann").to(one).token());
        };
    CountDownLatch allHere = new CountDownLatch(CROWD);
    before(
        (request, response) -> {
          allHere.countDown();
          allHere.await();
        });
    handle(
        (request, response) -> {
          Thread.sleep(50);
          response.getWriter().print("paid");
        });

    var sent = IntStream.range(0, CROWD).mapToObj(i -> call.start(i % 2 == 0 ? one : two)).toList();
    List<Call.Reply> replies = sent.stream().map(CompletableFuture::join).toList();

    boolean waits = mode.equals("browser") || mode.equals("token");
    assertThat(runs).hasValue(1);
    assertThat(replies).filteredOn(reply -> reply.status() == 200 && !reply.replayed()).hasSize(1);
    assertThat(replies)
        .allMatch(reply -> reply.body().equals("paid") || (!waits && reply.status() == 409));
  }
}
