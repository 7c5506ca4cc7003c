package io.github.repeatguard.webflux.internal.admission;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.response.StoredResponse;
import java.nio.ByteBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Writes the answers that the filter gives in a handler's place. */
public final class Answers {
  private Answers() {}

  /** Sets a refusal's status and headers. */
  public static void prepare(ProblemReport report, ServerHttpResponse response) {
    response.setRawStatusCode(report.problem().status());
    report.log();
    report.forEachHeader(response.getHeaders()::set);
  }

  /** Writes the body of a refusal that has been prepared. */
  public static Mono<Void> send(Problem problem, ServerWebExchange exchange) {
    ServerHttpResponse response = exchange.getResponse();
    String reference = response.getHeaders().getFirst(Problem.REFERENCE_HEADER);
    byte[] body = new ProblemReport(problem, reference).json();
    return write(response, ProblemReport.CONTENT_TYPE, ByteBuffer.wrap(body));
  }

  static Mono<Void> replay(StoredResponse stored, ServerHttpResponse response) {
    StoredResponse.Head head = stored.head();
    response.setRawStatusCode(head.status());
    head.headers().forEach(response.getHeaders()::put);
    response.getHeaders().set(StoredResponse.REPLAYED_HEADER, "true");
    return write(response, head.contentType(), stored.body().slice());
  }

  private static Mono<Void> write(ServerHttpResponse response, String type, ByteBuffer body) {
    if (!type.isEmpty()) {
      response.getHeaders().set(HttpHeaders.CONTENT_TYPE, type);
    }
    if (!body.hasRemaining()) {
      return response.setComplete();
    }
    response.getHeaders().setContentLength(body.remaining());
    return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
  }
}
