package io.github.repeatguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.testsupport.Loopback;
import java.io.IOException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The WebFlux filter's server. */
final class NettyServer extends WebServer {
  private final DisposableServer server;

  /** {@code inHandler} runs when the handler has read the body. */
  NettyServer(WebFilter guard, Runnable inHandler) throws IOException {
    WebFilter timed =
        (exchange, chain) -> {
          long start = System.nanoTime();
          boolean guarded = exchange.getRequest().getPath().value().equals(GUARDED);
          return (guarded ? guard.filter(exchange, chain) : chain.filter(exchange))
              .doOnSuccess(sent -> times.add(System.nanoTime() - start));
        };
    var handler =
        WebHttpHandlerBuilder.webHandler(exchange -> count(exchange, inHandler))
            .filter(timed)
            .build();
    server =
        HttpServer.create()
            .host(Loopback.HOST)
            .port(0)
            .handle(new ReactorHttpHandlerAdapter(handler))
            .bindNow();
    connect(server.port());
  }

  private static Mono<Void> count(ServerWebExchange exchange, Runnable inHandler) {
    ServerHttpResponse response = exchange.getResponse();
    return exchange
        .getRequest()
        .getBody()
        .reduce(
            0L,
            (bytes, buffer) -> {
              int more = buffer.readableByteCount();
              DataBufferUtils.release(buffer);
              return bytes + more;
            })
        .flatMap(
            bytes -> {
              inHandler.run();
              byte[] reply = (bytes + "\n").getBytes(UTF_8);
              response.getHeaders().set("Content-Type", "application/json");
              response.getHeaders().setContentLength(reply.length);
              return response.writeWith(Mono.just(response.bufferFactory().wrap(reply)));
            });
  }

  @Override
  public void close() throws IOException {
    super.close();
    server.disposeNow();
  }
}
