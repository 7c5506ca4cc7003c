package io.github.repeatguard.reactive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTest extends OnNetty {
  private final Client client = Client.of(app);

  @BeforeEach
  void workSucceeds() {
    Counter.WORK.put(order, this::succeed);
  }

  private static String login(String user) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8));
  }

  private HttpResponse<String> keyed(String path, String user) {
    return client.post(path, order, "Idempotency-Key", order, "Authorization", login(user));
  }

  @Test
  void theHeaderIsAHandlersIdAndOnlyItsSenderGetsTheReplay() {
    String first = keyed("/receipts", "ann").body();
    assertThat(first).contains("run 1");
    assertThat(keyed("/receipts", "ann").body()).isEqualTo(first);
    assertThat(keyed("/receipts?cents=2", "ann").statusCode()).isEqualTo(422);
    assertThat(keyed("/receipts", "bob").body()).contains("run 2");
  }

  @Test
  void soItIsForASuspendingHandler() {
    HttpResponse<String> first = keyed("/till", "ann");
    HttpResponse<String> repeat = keyed("/till", "ann");
    assertThat(repeat.statusCode()).isEqualTo(201);
    assertThat(repeat.body()).isEqualTo(first.body()).contains(order);
    assertThat(repeat.headers().firstValue("Idempotent-Replayed")).contains("true");
    assertThat(keyed("/till", "bob").body()).isNotEqualTo(first.body());
    assertThat(client.post("/till", order).statusCode()).isEqualTo(201);
    assertThat(client.post("/till", order).statusCode()).isEqualTo(409);
  }

  @Test
  void aRepeatIsRefusedWithAProblemAndATenantsHeaderScopesTheKey() {
    assertThat(client.post("/receipts", order, "X-Tenant-Id", "a").statusCode()).isEqualTo(200);
    assertThat(client.post("/receipts", order, "X-Tenant-Id", "a").body()).contains("already-done");
    assertThat(client.post("/receipts", order, "X-Tenant-Id", "b").statusCode()).isEqualTo(200);
    assertThat(client.post("/receipts", order, "Idempotency-Key", "\"").statusCode())
        .isEqualTo(400);
  }

  @Test
  void aMethodFurtherInHasTheRequestsCaller() {
    assertThat(keyed("/service?nonce=1", "ann").body()).isEqualTo("run 1");
    assertThat(keyed("/service?nonce=1", "bob").body()).isEqualTo("run 2");
    assertThat(client.post("/service?nonce=2", order, "Authorization", login("ann")).body())
        .isEqualTo("run 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/entity?status=402", "/entity?status=503", "/exchange"})
  void anErrorStatusFreesTheKey(String path) {
    assertThat(keyed(path, "ann").statusCode()).isIn(402, 410, 503);
    assertThat(keyed(path, "ann").statusCode()).isIn(402, 410, 503);
    assertThat(runs).hasValue(2);
  }

  @Test
  void theRetryOfAClientThatHungUpGetsTheResult() throws Exception {
    Counter.WORK.put(order, this::slowly);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), client.port())) {
      String request =
          "POST /receipts HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: %1$s\r\nIdempotency-Key: %2$s\r\nContent-Length: 36\r\n\r\n%2$s";
      socket.getOutputStream().write(request.formatted(login("ann"), order).getBytes(UTF_8));
      await().until(() -> runs.get() == 1);
    }
    assertThat(keyed("/receipts", "ann").body()).contains("in-progress");
    gate.complete(null);
    await().until(() -> keyed("/receipts", "ann").body().contains("run 1"));
    assertThat(runs).hasValue(1);
  }

  @Test
  void theFilterLeavesADoubtIfItsHandlerFailsAfterACommit() {
    Counter.WORK.put(order, () -> shop.writing(() -> insert().then(succeed())).then(fail()));
    assertThat(keyed("/filtered", "ann").statusCode()).isEqualTo(500);
    assertThat(keyed("/filtered", "ann").body()).contains("in-doubt");
    assertThat(rows()).isOne();
  }

  @Test
  void theFilterFreesTheKeyAfterARollbackAndReplaysAfterACommit() {
    Counter.WORK.put(
        order, () -> shop.writing(() -> insert().then(runs.get() == 0 ? fail() : succeed())));
    assertThat(keyed("/filtered", "ann").statusCode()).isEqualTo(500);
    assertThat(keyed("/filtered", "ann").body()).isEqualTo("run 2");
    assertThat(keyed("/filtered", "ann").body()).isEqualTo("run 2");
    assertThat(rows()).isOne();
  }
}
