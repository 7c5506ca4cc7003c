package io.github.repeatguard.webflux.internal.exchange;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.http.internal.response.Recording;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.http.internal.response.StoredResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The response that a guarded handler writes. It keeps a copy, and settles the key just before the
 * client can have all of it: a client that retries at once then meets the result.
 *
 * <p>It has a status and headers of its own until it is committed, so that a handler can finish
 * after the real response has been closed or answered by someone else.
 */
public final class RecordingResponse extends AbstractServerHttpResponse
    implements RequestClaim.Ending {
  private static final String CLAIM = RequestClaim.class.getName();

  private final ServerHttpResponse real;
  private final ServerWebExchange exchange;
  private final RequestClaim claim;
  private final Predicate<ServerWebExchange> succeeded;
  private final Client client;
  private final Recording recording;

  /** What the filters in front have set. They set it again for a replay. */
  private final Map<String, List<String>> inherited = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private volatile boolean midBody;

  /**
   * Takes over an exchange's response.
   *
   * @param replays whether the response is worth recording
   */
  public RecordingResponse(
      ServerWebExchange exchange,
      RequestClaim claim,
      boolean replays,
      Predicate<ServerWebExchange> succeeded,
      Client client) {
    super(exchange.getResponse().bufferFactory());
    this.real = exchange.getResponse();
    this.exchange = exchange.mutate().response(this).build();
    this.claim = claim;
    this.succeeded = succeeded;
    this.client = client;
    this.recording = new Recording(replays);
  }

  /** Returns the claim that an exchange runs under, if it does. */
  public static @Nullable RequestClaim claimOf(ServerWebExchange exchange) {
    return exchange.getAttribute(CLAIM);
  }

  /** Runs the rest of the chain, and completes once the key is settled. */
  public Mono<Void> run(WebFilterChain chain) {
    return Mono.defer(
            () -> {
              exchange.getAttributes().put(CLAIM, claim);
              real.getHeaders().forEach((name, values) -> inherited.put(name, List.copyOf(values)));
              inherited.forEach(getHeaders()::addAll);
              return chain.filter(exchange);
            })
        .then(Mono.defer(this::setComplete))
        .onErrorResume(
            failure -> {
              claim.threw(failure);
              // The error's response keeps the headers that were set for it, such as CORS's.
              return settle(RequestClaim.Ending.of(statusFor(failure)))
                  .then(Mono.defer(this::setComplete).onErrorComplete())
                  .then(Mono.error(failure));
            })
        .then(settle(this));
  }

  @Override
  public @Nullable HttpStatusCode getStatusCode() {
    HttpStatusCode own = super.getStatusCode();
    // The exchange's own check of preconditions sets the real response's status.
    return own != null ? own : client.hasHungUp() ? HttpStatus.OK : real.getStatusCode();
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // Spring declares it so
  public <T> T getNativeResponse() {
    return ServerHttpResponseDecorator.getNativeResponse(real);
  }

  @Override
  public int status() {
    HttpStatusCode status = getStatusCode();
    return status == null ? 200 : status.value();
  }

  @Override
  public boolean passes() {
    return succeeded.test(exchange);
  }

  @Override
  public @Nullable StoredResponse stored() {
    ByteBuffer body = midBody ? null : recording.body(getHeaders().getContentLength());
    if (body == null) {
      return null;
    }
    Map<String, List<String>> headers = changedHeaders();
    headers.entrySet().removeIf(h -> h.getValue().isEmpty() || !StoredResponse.keeps(h.getKey()));
    String type = requireNonNullElse(getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), "");
    return new StoredResponse(new StoredResponse.Head(status(), type, "", headers), body);
  }

  @Override
  protected void applyStatusCode() {
    if (!client.hasHungUp()) {
      real.setStatusCode(getStatusCode());
    }
  }

  @Override
  protected void applyHeaders() {
    if (!client.hasHungUp()) {
      changedHeaders().forEach(real.getHeaders()::put);
    }
  }

  @Override
  protected void applyCookies() {
    if (!client.hasHungUp()) {
      getCookies().values().forEach(cookies -> cookies.forEach(real::addCookie));
    }
  }

  @Override
  protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
    if (body instanceof Mono<? extends DataBuffer> whole) {
      return whole
          .map(this::record)
          .flatMap(bytes -> settle(this).then(send(() -> real.writeWith(wrap(bytes)))));
    }
    return Relay.of(
        recorded(body),
        bytes -> send(() -> real.writeWith(bytes.map(bufferFactory()::wrap))),
        settle(this));
  }

  @Override
  protected Mono<Void> writeAndFlushWithInternal(
      Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return Relay.of(
        recorded(Flux.from(body).concatMap(piece -> piece, 0)),
        bytes -> send(() -> real.writeAndFlushWith(bytes.map(this::wrap))),
        settle(this));
  }

  private Flux<byte[]> recorded(Publisher<? extends DataBuffer> body) {
    long declared = getHeaders().getContentLength();
    midBody = true;
    Mono<Void> end = Mono.fromRunnable(() -> midBody = false).then(settle(this));
    return Flux.from(body)
        .map(this::record)
        .concatMap(
            bytes ->
                declared >= 0 && recording.size() >= declared
                    ? end.thenReturn(bytes)
                    : Mono.just(bytes),
            0)
        .concatWith(end.then(Mono.empty()))
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
  }

  /** Returns a copy, which needs no release whatever becomes of the connection. */
  private byte[] record(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    DataBufferUtils.release(buffer.read(bytes));
    recording.write(bytes, 0, bytes.length);
    return bytes;
  }

  private Mono<DataBuffer> wrap(byte[] bytes) {
    return Mono.just(bufferFactory().wrap(bytes));
  }

  private Mono<Void> send(Supplier<Mono<Void>> write) {
    return Mono.defer(
        () -> client.hasHungUp() ? Mono.empty() : write.get().takeUntilOther(client.hangUp()));
  }

  private Mono<Void> settle(RequestClaim.Ending ending) {
    return Mono.defer(() -> Mono.fromFuture(claim.settleAsync(ending), /* suppressCancel= */ true));
  }

  /** Returns the headers that the handler set. One that it removed has no values. */
  private Map<String, List<String>> changedHeaders() {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    inherited.keySet().forEach(name -> headers.put(name, List.of()));
    getHeaders().forEach((name, values) -> headers.put(name, List.copyOf(values)));
    inherited.forEach(headers::remove);
    return headers;
  }

  /** Returns the status that WebFlux gives an error which no handler has answered. */
  private static int statusFor(Throwable failure) {
    if (failure instanceof ErrorResponse response) {
      return response.getStatusCode().value();
    }
    ResponseStatus declared =
        AnnotatedElementUtils.findMergedAnnotation(failure.getClass(), ResponseStatus.class);
    return declared == null ? 500 : declared.code().value();
  }
}
