package io.github.repeatguard.webflux.internal.body;

import io.github.repeatguard.http.internal.body.BodyType;
import io.github.repeatguard.http.internal.body.FormDataDigest;
import io.github.repeatguard.http.internal.body.FormDataScanner;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.body.PartScanner;
import io.github.repeatguard.http.internal.body.Spool;
import io.github.repeatguard.internal.key.Sha256;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A request's body, which the filter reads to the end and the handler reads again. A small body
 * stays on its event loop. Only a large one, which goes to a file, borrows Reactor's blocking
 * threads.
 */
public final class BufferedBody {
  private static final int READ_SIZE = 64 * 1024;

  private final ServerWebExchange original;
  private final Limits limits;
  private final BodyType type;
  private final long declared;
  private final Spool spool;
  private final Supplier<byte[]> digest;
  private final BufferedExchange buffered;

  /** Set if a filter in front has had WebFlux parse the body, which then keeps the result. */
  private volatile boolean parsedInFront;

  public BufferedBody(ServerWebExchange exchange, Limits limits, ServerCodecConfigurer codecs) {
    HttpHeaders headers = exchange.getRequest().getHeaders();
    this.original = exchange;
    this.limits = limits;
    this.type = BodyType.of(headers.getFirst(HttpHeaders.CONTENT_TYPE));
    this.declared = headers.getContentLength();
    String boundary = type.boundary();
    Spool.Observer observer;
    if (boundary == null) {
      MessageDigest plain = Sha256.start();
      observer = plain::update;
      digest = plain::digest;
    } else if (type.isFormData()) {
      FormDataScanner scanner = new FormDataScanner(boundary);
      observer = scanner;
      digest = scanner::digest;
    } else {
      PartScanner scanner = new PartScanner(boundary);
      observer = scanner;
      digest = scanner::digest;
    }
    this.spool = new Spool(declared, limits, null, observer);
    this.buffered = new BufferedExchange(exchange, Flux.defer(this::again), codecs);
  }

  /** Reads the body, and returns a part of a key, which is equal for equal bodies. */
  public Mono<Object> read() {
    return Mono.fromRunnable(() -> limits.checkBody(declared))
        .thenMany(original.getRequest().getBody())
        .concatMap(this::take, 0)
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release)
        .then(Mono.defer(this::content))
        // This is how a server refuses a second reader.
        .onErrorResume(
            e -> e.getClass() == IllegalStateException.class && spool.size() == 0,
            e -> parsedContent().switchIfEmpty(Mono.error(BufferedBody::usedUp)));
  }

  /** Returns the exchange as it would be had the filter not read its body. */
  public ServerWebExchange exchange() {
    return parsedInFront ? original : buffered;
  }

  /** Frees what is on disk. */
  public Mono<Void> close() {
    return buffered
        .cleanupMultipart()
        .then(spool.isLarge() ? blocking(spool::close) : Mono.fromRunnable(spool::close));
  }

  private Mono<Void> take(DataBuffer buffer) {
    ByteBuffer bytes = ByteBuffer.allocate(buffer.readableByteCount());
    DataBufferUtils.release(buffer.read(bytes.array()));
    spool.take(bytes);
    if (!bytes.hasRemaining()) {
      return Mono.empty();
    }
    return blocking(
        () -> {
          while (bytes.hasRemaining()) {
            spool.spill();
            spool.take(bytes);
          }
        });
  }

  private Mono<Object> content() {
    if (spool.size() == 0 && declared != 0) {
      return parsedContent()
          .switchIfEmpty(
              declared > 0 ? Mono.error(BufferedBody::usedUp) : Mono.fromSupplier(digest));
    } else if (spool.size() < declared) {
      return Mono.error(new IOException("The request's body broke off before its declared length"));
    }
    return (spool.isLarge() ? blocking(spool::finish) : Mono.empty())
        .then(Mono.fromSupplier(digest));
  }

  /** Returns what the servlet filter makes of a form that a CSRF check, say, has had parsed. */
  private Mono<Object> parsedContent() {
    Mono<Object> content = Mono.empty();
    if (type.isUrlEncoded()) {
      content = original.getFormData().filter(form -> !form.isEmpty()).map(this::withQuery);
    } else if (type.isFormData()) {
      content = original.getMultipartData().filter(form -> !form.isEmpty()).flatMap(this::digestOf);
    }
    return content.doOnNext(found -> parsedInFront = true);
  }

  private Object withQuery(MultiValueMap<String, String> form) {
    MultiValueMap<String, String> fields = new LinkedMultiValueMap<>();
    fields.addAll(original.getRequest().getQueryParams());
    fields.addAll(form);
    return new HashMap<>(fields);
  }

  private Mono<Object> digestOf(MultiValueMap<String, Part> form) {
    FormDataDigest parts = new FormDataDigest();
    AtomicLong size = new AtomicLong();
    return Flux.fromIterable(form.values())
        .concatMapIterable(named -> named)
        .concatMap(
            part -> {
              StringBuilder head = new StringBuilder();
              part.headers()
                  .forEach(
                      (name, values) ->
                          values.forEach(v -> head.append(FormDataDigest.line(name, v))));
              MessageDigest content = parts.startPart(head + "\r\n");
              return part.content()
                  .doOnNext(
                      buffer -> {
                        // A part in memory gives the same buffer again, so its position must stay.
                        ByteBuffer bytes = ByteBuffer.allocate(buffer.readableByteCount());
                        buffer.toByteBuffer(bytes);
                        DataBufferUtils.release(buffer);
                        limits.checkBody(size.addAndGet(bytes.capacity()));
                        content.update(bytes.array());
                      })
                  .then(Mono.fromRunnable(parts::endPart));
            })
        .then(Mono.fromSupplier(parts::digest));
  }

  private Flux<DataBuffer> again() {
    DataBufferFactory buffers = original.getResponse().bufferFactory();
    if (spool.isLarge()) {
      return DataBufferUtils.readInputStream(spool::open, buffers, READ_SIZE)
          .subscribeOn(Schedulers.boundedElastic());
    }
    return spool.size() == 0
        ? Flux.empty()
        : Mono.fromCallable(() -> buffers.wrap(spool.open().readAllBytes())).flux();
  }

  private static Exception usedUp() {
    return new IOException(
        "A filter in front of RepeatGuardWebFilter has used up the request's body, so requests"
            + " cannot be told apart. Put RepeatGuardWebFilter before it, or exclude the path.");
  }

  private interface FileWork {
    void run() throws IOException;
  }

  private static Mono<Void> blocking(FileWork work) {
    return Mono.<Void>fromCallable(
            () -> {
              work.run();
              return null;
            })
        .subscribeOn(Schedulers.boundedElastic());
  }
}
