package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.http.internal.request.HeaderValues;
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
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An immutable request that a test sends to either server. */
record Call(String method, String path, List<String> headers, BodyPublisher body) {
  static final String FORM = "application/x-www-form-urlencoded";

  static {
    // Jetty closes a connection unannounced after an error page. Like a browser, send again once
    // if no byte came back.
    System.setProperty("jdk.httpclient.enableAllMethodRetry", "true");
  }

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** A response, with its body as ISO-8859-1 so that no byte is lost. */
  record Reply(HttpResponse<String> response) {
    int status() {
      return response.statusCode();
    }

    String body() {
      return response.body();
    }

    String text() {
      return new String(body().getBytes(ISO_8859_1), UTF_8);
    }

    String header(String name) {
      List<String> values = response.headers().allValues(name);
      return values.isEmpty() ? null : String.join(", ", values);
    }

    boolean replayed() {
      return "true".equals(header("Idempotent-Replayed"));
    }

    String token() {
      return header("X-Form-Token");
    }

    String cookie() {
      return HeaderValues.before(';', header("Set-Cookie"));
    }
  }

  static Call post(String path) {
    return new Call("POST", path, List.of(), BodyPublishers.ofString("{\"cart\":1}"));
  }

  static Call get(String path) {
    return new Call("GET", path, List.of(), BodyPublishers.noBody());
  }

  static String multipart(String boundary, String field, String value, String file) {
    return String.join(
        "\r\n",
        "--" + boundary,
        "Content-Disposition: form-data; name=\"" + field + "\"",
        "",
        value,
        "--" + boundary,
        "Content-Disposition: form-data; name=\"file\"; filename=\"a.txt\"",
        "Content-Type: text/plain",
        "",
        file,
        "--" + boundary + "--",
        "");
  }

  Call method(String other) {
    return new Call(other, path, headers, body);
  }

  Call header(String name, String value) {
    return new Call(
        method, path, Stream.concat(headers.stream(), Stream.of(name, value)).toList(), body);
  }

  Call by(String user) {
    return header("X-User", user);
  }

  Call key(String key) {
    return header("Idempotency-Key", key);
  }

  Call token(String token) {
    return header("X-Form-Token", token);
  }

  Call browser() {
    return header("Accept", "text/html,*/*;q=0.8");
  }

  Call body(BodyPublisher other) {
    return new Call(method, path, headers, other);
  }

  Call body(String text) {
    return body(BodyPublishers.ofString(text));
  }

  Call body(String type, String text, Charset charset) {
    return header("Content-Type", type).body(BodyPublishers.ofString(text, charset));
  }

  Call form(String fields) {
    return body(FORM, fields, UTF_8);
  }

  Call upload(String boundary, String field, String value, String file) {
    String type = "multipart/form-data; boundary=" + boundary;
    return body(type, multipart(boundary, field, value, file), UTF_8);
  }

  Call chunked() {
    return body(BodyPublishers.fromPublisher(body));
  }

  Reply to(Site site) {
    return start(site).join();
  }

  CompletableFuture<Reply> start(Site site) {
    return start(site.port);
  }

  CompletableFuture<Reply> start(int port) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + Engine.CONTEXT + path))
            .timeout(Duration.ofSeconds(90))
            .method(method, body);
    for (int i = 0; i < headers.size(); i += 2) {
      request.header(headers.get(i), headers.get(i + 1));
    }
    return CLIENT
        .sendAsync(request.build(), BodyHandlers.ofString(ISO_8859_1))
        .thenApply(Reply::new);
  }

  /** Sends the head and {@code sent} on a bare socket, which a test can read or drop at will. */
  Socket open(Site site, long declaredLength, String sent) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), site.port);
    socket.setSoTimeout(30_000);
    socket.setSoLinger(true, 0);
    StringBuilder text = new StringBuilder(method + " " + Engine.CONTEXT + path + " HTTP/1.1\r\n");
    text.append("Host: 127.0.0.1\r\nContent-Length: ").append(declaredLength).append("\r\n");
    for (int i = 0; i < headers.size(); i += 2) {
      text.append(headers.get(i)).append(": ").append(headers.get(i + 1)).append("\r\n");
    }
    socket.getOutputStream().write((text + "\r\n" + sent).getBytes(ISO_8859_1));
    return socket;
  }
}
