package io.github.repeatguard.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.testsupport.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An immutable request that a test sends to any stack. */
record Post(String path, List<String> headers, BodyPublisher body) {
  static final Post ANONYMOUS = new Post("/orders", List.of(), BodyPublishers.ofString("tea"));
  static final Post ORDER = ANONYMOUS.with("X-Login", "ann");
  static final Post KEYED = ORDER.with("Idempotency-Key", "k1");

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Post with(String name, String value) {
    return new Post(path, Stream.concat(headers.stream(), Stream.of(name, value)).toList(), body);
  }

  Post at(String other) {
    return new Post(other, headers, body);
  }

  Post body(String text) {
    return new Post(path, headers, BodyPublishers.ofString(text));
  }

  Post chunked() {
    return new Post(path, headers, BodyPublishers.fromPublisher(body));
  }

  Post form(String fields) {
    return with("Content-Type", "application/x-www-form-urlencoded").body(fields);
  }

  Post upload(String boundary, String file) {
    return with("Content-Type", "multipart/form-data; boundary=" + boundary)
        .body(
            "--%1$s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\n%2$s\r\n--%1$s--\r\n"
                .formatted(boundary, file));
  }

  HttpResponse<String> to(Stack stack) {
    return start(stack).join();
  }

  CompletableFuture<HttpResponse<String>> start(Stack stack) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + stack.port() + path))
            .timeout(Duration.ofSeconds(60))
            .POST(body);
    for (int i = 0; i < headers.size(); i += 2) {
      request.header(headers.get(i), headers.get(i + 1));
    }
    return CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
  }

  /** Sends the head and {@code sent} on a bare socket, which a test can read or drop at will. */
  Socket open(Stack stack, long declared, String sent) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), stack.port());
    socket.setSoTimeout(60_000);
    socket.setSoLinger(true, 0);
    StringBuilder text = new StringBuilder("POST " + path + " HTTP/1.1\r\nHost: " + Loopback.HOST);
    for (int i = 0; i < headers.size(); i += 2) {
      text.append("\r\n" + headers.get(i) + ": " + headers.get(i + 1));
    }
    socket
        .getOutputStream()
        .write((text + "\r\nContent-Length: " + declared + "\r\n\r\n" + sent).getBytes(UTF_8));
    return socket;
  }
}
