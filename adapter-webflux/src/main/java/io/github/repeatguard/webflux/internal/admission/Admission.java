package io.github.repeatguard.webflux.internal.admission;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.admission.Modes;
import io.github.repeatguard.http.internal.admission.Rules;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.webflux.internal.body.BufferedBody;
import io.github.repeatguard.webflux.internal.exchange.Client;
import io.github.repeatguard.webflux.internal.exchange.RecordingResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Decides for each request whether it passes, runs under a claim, is replayed or is refused. */
public record Admission(
    Rules<ServerWebExchange> rules,
    Senders senders,
    ServerCodecConfigurer codecs,
    Predicate<ServerWebExchange> succeeded,
    BiFunction<Problem, ServerWebExchange, Mono<Void>> refusals) {
  private static final String SENDERS = Senders.class.getName();

  /** Returns how the last filter that an exchange has passed tells who sent it. */
  public static Senders sendersOf(ServerWebExchange exchange) {
    return exchange.getAttributeOrDefault(SENDERS, Senders.DEFAULT);
  }

  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    exchange.getAttributes().put(SENDERS, senders);
    ServerHttpRequest request = exchange.getRequest();
    List<String> path = pathOf(request);
    if (!rules.routes().covers(request.getMethod().name(), path)
        || RecordingResponse.claimOf(exchange) != null) {
      return chain.filter(exchange);
    }
    RequestHead head = Senders.headOf(request);
    boolean keyed;
    try {
      keyed = rules.routes().isKeyed(head, path);
    } catch (RefusedException e) {
      return refuse(e, exchange);
    }
    if (!keyed && rules.skipDigest().test(exchange)) {
      return chain.filter(exchange);
    }
    return Client.outlasting(
        client ->
            Mono.usingWhen(
                Mono.fromSupplier(() -> new BufferedBody(exchange, rules.limits(), codecs)),
                body ->
                    body.read()
                        .takeUntilOther(client.hangUp())
                        .onErrorResume(
                            RefusedException.class, e -> refuse(e, exchange).then(Mono.empty()))
                        .flatMap(content -> ask(body.exchange(), head, keyed, content))
                        .flatMap(asked -> answer(asked, body.exchange(), chain, client)),
                BufferedBody::close));
  }

  /** What the guard said to a question. */
  private record Asked(boolean keyed, Modes.Question question, Attempt<StoredResponse> attempt) {}

  /** Returns nothing if the store failed, after it has answered the request. */
  private Mono<Asked> ask(
      ServerWebExchange exchange, RequestHead head, boolean keyed, Object content) {
    Modes modes = rules.modes();
    return senders
        .of(exchange, head, Mono.empty())
        .map(sender -> keyed ? modes.byKey(sender, content) : modes.byDigest(sender, content))
        .flatMap(
            question ->
                Tracing.of(exchange)
                    .ask(
                        exchange,
                        () -> question.guard().tryAcquireAsync(question.key(), question.codec()))
                    .map(attempt -> new Asked(keyed, question, attempt)))
        // The guard starts threads for continuations that take their time, as a handler may.
        .publishOn(Schedulers.parallel())
        .onErrorResume(
            StoreException.class,
            failure -> {
              modes.storeFailed(failure);
              return refuse(failure, exchange).then(Mono.empty());
            });
  }

  private Mono<Void> answer(
      Asked asked, ServerWebExchange exchange, WebFilterChain chain, Client client) {
    Attempt<StoredResponse> attempt = asked.attempt;
    if (attempt instanceof Claim<StoredResponse> claim) {
      RequestClaim held = new RequestClaim(claim, rules.policy(), asked.keyed);
      return new RecordingResponse(exchange, held, asked.question.replays(), succeeded, client)
          .run(chain)
          .contextWrite(context -> Tracing.of(exchange).inside(held.span(), context));
    } else if (client.hasHungUp()) {
      return Mono.empty();
    } else if (attempt instanceof Outcome.Replayed<StoredResponse> first) {
      return Answers.replay(first.value(), exchange.getResponse());
    }
    return refuse(ProblemReport.of((Outcome.Repeat<?>) attempt), exchange);
  }

  private Mono<Void> refuse(RuntimeException cause, ServerWebExchange exchange) {
    return refuse(requireNonNull(ProblemReport.of(cause)), exchange);
  }

  private Mono<Void> refuse(ProblemReport report, ServerWebExchange exchange) {
    Answers.prepare(report, exchange.getResponse());
    return refusals.apply(report.problem(), exchange);
  }

  /** Returns the path as WebFlux maps it, so that no spelling of it slips past a pattern. */
  private static List<String> pathOf(ServerHttpRequest request) {
    List<String> segments = new ArrayList<>();
    for (PathContainer.Element element : request.getPath().pathWithinApplication().elements()) {
      if (element instanceof PathContainer.PathSegment segment) {
        segments.add(segment.valueToMatch());
      }
    }
    return segments;
  }
}
