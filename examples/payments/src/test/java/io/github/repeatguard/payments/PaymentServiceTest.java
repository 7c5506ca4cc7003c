package io.github.repeatguard.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Store;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import tools.jackson.databind.json.JsonMapper;

/** Runs the service in two JVMs of its own, on an empty PostgreSQL, and speaks HTTP to it. */
class PaymentServiceTest {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  private static MockGateway gateway;
  private static JdbcTemplate db;
  private static Node server;
  private static Node doomed;

  @BeforeAll
  static void deploy() throws Exception {
    gateway = new MockGateway();
    db = new JdbcTemplate(new DriverManagerDataSource(Store.POSTGRESQL.url()));
    server = Node.start("30s");
    doomed = Node.start("3s");
    server.awaitStart();
    doomed.awaitStart();
    addUser("ann", "CUSTOMER");
    addUser("bob", "CUSTOMER");
    addUser("gateway", "GATEWAY");
    addUser("olga", "OPERATOR");
  }

  @AfterAll
  static void stop() {
    server.jvm().close();
    doomed.jvm().close();
    gateway.close();
  }

  @Test
  void aRetryGetsTheFirstInvoiceAndAnotherCustomerGetsTheirOwn() {
    String body = "{\"cents\":701}";
    HttpResponse<String> first = server.post("ann", "/invoices", "new", body).join();
    HttpResponse<String> retry = server.post("ann", "/invoices", "new", body).join();
    assertThat(retry.statusCode()).isEqualTo(201);
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(server.post("bob", "/invoices", "new", body).join().statusCode()).isEqualTo(201);
    assertThat(server.post("ann", "/invoices", "new", "{\"cents\":9}").join().statusCode())
        .isEqualTo(422);
    assertThat(db.queryForList("SELECT customer FROM invoice WHERE cents = 701", String.class))
        .containsExactlyInAnyOrder("ann", "bob");
  }

  @Test
  void anInvalidRequestLeavesItsKeyFree() {
    assertThat(server.post("ann", "/invoices", "bad", "{\"cents\":0}").join().statusCode())
        .isEqualTo(400);
    assertThat(server.post("ann", "/invoices", "bad", "{\"cents\":5}").join().statusCode())
        .isEqualTo(201);
  }

  @Test
  void anInvoiceIsChargedOnceWhateverKeysItsRequestsHave() {
    String invoice = newInvoice();
    List<CompletableFuture<HttpResponse<String>>> clicks =
        IntStream.range(0, 8).mapToObj(i -> server.pay(invoice, "key" + i, "card" + i)).toList();
    List<HttpResponse<String>> answers = clicks.stream().map(CompletableFuture::join).toList();
    assertThat(answers).extracting(HttpResponse::statusCode).isSubsetOf(200, 409).contains(200);

    String receipt = server.pay(invoice, "later", "card").join().body();
    assertThat(answers)
        .filteredOn(answer -> answer.statusCode() == 200)
        .extracting(HttpResponse::body)
        .containsOnly(receipt);
    assertThat(gateway.chargesOf(invoice)).isOne();
  }

  @Test
  void anotherCardMayFollowADeclinedOne() {
    String invoice = newInvoice();
    assertThat(server.pay(invoice, "key", "declined").join().statusCode()).isEqualTo(402);
    assertThat(server.pay(invoice, "key", "good").join().statusCode()).isEqualTo(200);
    assertThat(gateway.chargesOf(invoice)).isOne();
  }

  @Test
  void aChargeWhoseAnswerIsLostIsNotSentAgainAndItsEventsAreBookedOnce() {
    String invoice = newInvoice();
    assertThat(server.pay(invoice, "key", "answer-lost").join().statusCode()).isEqualTo(502);
    assertThat(server.pay(invoice, "key", "answer-lost").join().body()).contains("in-doubt");
    assertThat(server.pay(invoice, "other", "good").join().body()).contains("in-doubt");
    assertThat(gateway.chargesOf(invoice)).isOne();

    String event = "{\"id\":\"e1\",\"invoice\":\"" + invoice + "\",\"cents\":500}";
    for (int i = 0; i < 2; i++) {
      HttpRequest.Builder report = server.request("gateway", "/gateway/events");
      assertThat(send(report.POST(BodyPublishers.ofString(event))).join().statusCode())
          .isEqualTo(200);
    }
    assertThat(field(send(server.request("ann", "/invoices/" + invoice)).join(), "paidCents"))
        .isEqualTo("500");
    assertThat(server.pay(invoice, "key", "good").join().body()).contains("This invoice is paid");
  }

  @Test
  void anOperatorReleasesAChargeThatNeverHappened() {
    String invoice = newInvoice();
    assertThat(server.pay(invoice, "key", "dropped").join().statusCode()).isEqualTo(502);
    String key = "/actuator/repeatguard/";
    key += field(server.pay(invoice, "key", "good").join(), "reference");

    assertThat(send(server.request("ann", key).DELETE()).join().statusCode()).isEqualTo(403);
    assertThat(field(send(server.request("olga", key).DELETE()).join(), "was"))
        .isEqualTo("IN_DOUBT");
    assertThat(server.pay(invoice, "key", "good").join().statusCode()).isEqualTo(200);
    assertThat(gateway.chargesOf(invoice)).isOne();
  }

  @Test
  void aServerThatIsKilledInAChargeLeavesItInDoubtForTheOther() {
    String invoice = newInvoice();
    CompletableFuture<HttpResponse<String>> first = doomed.pay(invoice, "key", "never-answered");
    await().atMost(PATIENCE).until(() -> gateway.chargesOf(invoice) == 1);
    doomed.jvm().kill();
    assertThat(first).failsWithin(PATIENCE);

    String answer =
        await()
            .atMost(PATIENCE)
            .until(
                () -> server.pay(invoice, "key", "never-answered").join().body(),
                body -> !body.contains("in-progress"));
    assertThat(answer).contains("in-doubt");
    assertThat(gateway.chargesOf(invoice)).isOne();
  }

  private static void addUser(String name, String role) {
    db.update("INSERT INTO users VALUES (?, '{noop}secret', true)", name);
    db.update("INSERT INTO authorities VALUES (?, ?)", name, "ROLE_" + role);
  }

  private static String newInvoice() {
    String key = UUID.randomUUID().toString();
    return field(server.post("ann", "/invoices", key, "{\"cents\":500}").join(), "id");
  }

  private static String field(HttpResponse<String> response, String name) {
    assertThat(response.body()).contains(name);
    return JsonMapper.shared().readTree(response.body()).required(name).asString();
  }

  private static CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return CLIENT.sendAsync(request.timeout(PATIENCE).build(), BodyHandlers.ofString());
  }

  private record Node(ChildJvm jvm, int port) {
    static Node start(String lease) {
      int port = Loopback.freePort();
      return new Node(
          ChildJvm.start(
              PaymentService.class,
              "--server.address=" + Loopback.HOST,
              "--server.port=" + port,
              "--spring.datasource.url=" + Store.POSTGRESQL.url(),
              "--gateway.url=" + gateway.url(),
              "--repeatguard.lease=" + lease),
          port);
    }

    void awaitStart() {
      String line;
      do {
        line = jvm.nextLine(PATIENCE);
      } while (!line.contains("Started PaymentService"));
    }

    CompletableFuture<HttpResponse<String>> pay(String invoice, String key, String card) {
      String path = "/invoices/" + invoice + "/payment";
      return post("ann", path, invoice + key, "{\"card\":\"" + card + "\"}");
    }

    CompletableFuture<HttpResponse<String>> post(
        String user, String path, String key, String json) {
      return send(
          request(user, path).header("Idempotency-Key", key).POST(BodyPublishers.ofString(json)));
    }

    HttpRequest.Builder request(String user, String path) {
      String login = Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
      return HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port + path))
          .header("Authorization", "Basic " + login)
          .header("Content-Type", "application/json");
    }
  }
}
