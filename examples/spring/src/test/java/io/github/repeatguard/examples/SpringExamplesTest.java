package io.github.repeatguard.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.examples.api.OrderApi;
import io.github.repeatguard.examples.consumer.ShippingConsumer;
import io.github.repeatguard.examples.form.CheckoutForm;
import io.github.repeatguard.examples.job.ReportJob;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.scheduling.config.ScheduledTaskHolder;

/** Starts each application with the properties that its page shows. */
class SpringExamplesTest {
  private static final String NO_WEB = "--spring.main.web-application-type=none";

  /** The applications share a class path here, but only the API's page has Spring Security. */
  private static final String NO_SIGN_IN =
      "--spring.autoconfigure.exclude=org.springframework.boot.security.autoconfigure.web.servlet"
          + ".ServletWebSecurityAutoConfiguration";

  private final HttpClient client =
      HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
  private final List<ConfigurableApplicationContext> started = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void stop() {
    started.forEach(ConfigurableApplicationContext::close);
  }

  @Test
  void aRetryOfAnApiRequestGetsTheFirstOrder() throws Exception {
    URI orders = address(start(OrderApi.class), "/orders");
    String ann = "Basic " + Base64.getEncoder().encodeToString("ann:secret".getBytes(UTF_8));
    String[] key = {"Authorization", ann, "Idempotency-Key", "order-1"};

    HttpResponse<String> first = post(orders, "item=tea", key);
    HttpResponse<String> retry = post(orders, "item=tea", key);
    assertThat(first.body()).contains("\"item\":\"tea\"").isEqualTo(retry.body());
    assertThat(retry.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertThat(post(orders, "item=cake", key).statusCode()).isEqualTo(422);
    assertThat(post(orders, "item=tea", "Authorization", ann).statusCode()).isEqualTo(400);
    assertThat(post(orders, "item=tea", "Authorization", ann, "Idempotency-Key", "order-2").body())
        .contains("\"item\":\"tea\"")
        .isNotEqualTo(first.body());
  }

  @Test
  void aFormThatIsSentTwiceMakesOneOrder() throws Exception {
    URI checkout = address(start(CheckoutForm.class, NO_SIGN_IN), "/checkout");
    String form = loadForm(checkout);

    String first = post(checkout, form, "Accept", "text/html").body();
    assertThat(first).startsWith("Thank you");
    assertThat(post(checkout, form, "Accept", "text/html").body()).isEqualTo(first);
    assertThat(post(checkout, loadForm(checkout), "Accept", "text/html").body())
        .startsWith("Thank you")
        .isNotEqualTo(first);
    assertThat(post(checkout, "", "Accept", "text/html").statusCode()).isEqualTo(400);
  }

  @Test
  void aMessageThatArrivesTwiceIsShippedOnce() {
    EmbeddedKafkaKraftBroker broker = new EmbeddedKafkaKraftBroker(1, 1, "orders");
    broker.brokerProperties(
        Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));
    broker.setAdminTimeout(90);
    broker.afterPropertiesSet();
    String servers = broker.getBrokersAsString();
    StringSerializer text = new StringSerializer();
    try (KafkaProducer<String, String> producer =
            new KafkaProducer<>(Map.of("bootstrap.servers", servers), text, text);
        ConfigurableApplicationContext app =
            start(
                ShippingConsumer.class,
                NO_WEB,
                "--spring.sql.init.schema-locations=classpath:consumer/schema.sql",
                "--spring.kafka.bootstrap-servers=" + servers)) {
      for (String order : List.of("order-1", "order-1", "order-2")) {
        assertThat(producer.send(new ProducerRecord<>("orders", order)))
            .succeedsWithin(Duration.ofMinutes(1));
      }
      JdbcTemplate db = app.getBean(JdbcTemplate.class);
      List<String> shipped =
          await()
              .atMost(Duration.ofMinutes(1))
              .until(
                  () -> db.queryForList("SELECT order_id FROM shipment", String.class),
                  rows -> rows.contains("order-2"));
      assertThat(shipped).containsExactlyInAnyOrder("order-1", "order-2");
    } finally {
      broker.destroy();
    }
  }

  @Test
  void twoServersSendOneReportForOneFiring() {
    // The test fires both schedulers itself, so that it need not wait for the clock.
    start(ReportJob.class, NO_WEB, "--report.cron=@monthly");
    start(ReportJob.class, NO_WEB, "--report.cron=@monthly");
    List<Runnable> firings =
        started.stream()
            .flatMap(app -> app.getBean(ScheduledTaskHolder.class).getScheduledTasks().stream())
            .map(scheduled -> scheduled.getTask().getRunnable())
            .toList();
    assertThat(firings).hasSize(2);

    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      firings.forEach(Runnable::run);
    } finally {
      System.setOut(console);
    }
    assertThat(printed.toString(UTF_8)).containsOnlyOnce("Sending the report");
  }

  private ConfigurableApplicationContext start(Class<?> application, String... more) {
    String name = application.getPackageName().replaceAll(".*\\.", "");
    Stream<String> settings =
        Stream.of(
            "--spring.config.location=classpath:" + name + "/",
            "--spring.datasource.url=jdbc:h2:" + folder.resolve(name),
            "--spring.main.banner-mode=off",
            "--server.address=127.0.0.1",
            "--server.port=0");
    ConfigurableApplicationContext app =
        SpringApplication.run(
            application, Stream.concat(settings, Stream.of(more)).toArray(String[]::new));
    started.add(app);
    return app;
  }

  private static URI address(ConfigurableApplicationContext app, String path) {
    String port = app.getEnvironment().getProperty("local.server.port");
    return URI.create("http://127.0.0.1:" + port + path);
  }

  /** Returns the body that a browser would send for a fresh form. */
  private String loadForm(URI page) throws Exception {
    String html = client.send(HttpRequest.newBuilder(page).build(), BodyHandlers.ofString()).body();
    return html.replaceAll("(?s).*name=\"(\\w+)\" value=\"([^\"]+)\".*", "$1=$2");
  }

  private HttpResponse<String> post(URI uri, String form, String... headers) throws Exception {
    return client.send(
        HttpRequest.newBuilder(uri)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .headers(headers)
            .POST(BodyPublishers.ofString(form))
            .build(),
        BodyHandlers.ofString());
  }
}
