package io.github.repeatguard.payments;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.repeatguard.testsupport.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A gateway that charges every request it gets. The card's name says how it answers. */
final class MockGateway implements AutoCloseable {
  private final List<String> charges = new CopyOnWriteArrayList<>();
  private final HttpServer server = HttpServer.create(Loopback.address(Loopback.freePort()), 0);

  MockGateway() throws IOException {
    server.createContext("/charges", this::charge);
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  long chargesOf(String invoice) {
    return charges.stream().filter(charge -> charge.contains(invoice)).count();
  }

  private void charge(HttpExchange exchange) throws IOException {
    String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (request.contains("\"declined\"")) {
      exchange.sendResponseHeaders(402, -1);
    } else if (request.contains("\"dropped\"")) {
      exchange.sendResponseHeaders(503, -1);
    } else {
      charges.add(request);
      if (request.contains("\"never-answered\"")) {
        return;
      } else if (!request.contains("\"answer-lost\"")) {
        byte[] receipt = ("{\"charge\":\"" + UUID.randomUUID() + "\"}").getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(200, receipt.length);
        exchange.getResponseBody().write(receipt);
      }
    }
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
