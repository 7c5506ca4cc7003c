package io.github.repeatguard.payments;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

/** The company that charges cards. No transaction of ours can undo what it does. */
@Service
class Gateway {
  record Charge(UUID invoice, long cents, String card) {}

  record Receipt(String charge) {}

  /** The gateway says that it has charged nothing. */
  static final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final RestClient client;

  Gateway(@Value("${gateway.url}") String url) {
    // Unlike HttpURLConnection, this client never sends a POST again by itself.
    JdkClientHttpRequestFactory requests =
        new JdkClientHttpRequestFactory(
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    requests.setReadTimeout(Duration.ofSeconds(30));
    client =
        RestClient.builder()
            .baseUrl(url)
            .requestFactory(requests)
            .defaultStatusHandler(
                HttpStatus.PAYMENT_REQUIRED::isSameCodeAs,
                (request, response) -> {
                  throw new Declined();
                })
            .build();
  }

  @RepeatGuarded(
      name = "charge",
      id = "#invoice",
      perCaller = false,
      window = "30d",
      atMostOnce = true,
      replay = true)
  public Receipt charge(UUID invoice, long cents, @KeyIgnore String card) {
    return requireNonNull(
        client
            .post()
            .uri("/charges")
            .contentType(MediaType.APPLICATION_JSON)
            .body(new Charge(invoice, cents, card))
            .retrieve()
            .body(Receipt.class));
  }
}
