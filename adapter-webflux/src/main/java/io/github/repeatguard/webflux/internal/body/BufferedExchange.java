package io.github.repeatguard.webflux.internal.body;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * An exchange whose body comes from the filter's copy. WebFlux's own parsers of forms are bound to
 * the connection's body, which is used up, so a second exchange parses the copy.
 */
final class BufferedExchange extends ServerWebExchangeDecorator {
  private final ServerHttpRequest request;
  private final ServerCodecConfigurer codecs;
  private final AtomicReference<@Nullable ServerWebExchange> parser = new AtomicReference<>();

  BufferedExchange(
      ServerWebExchange original, Flux<DataBuffer> body, ServerCodecConfigurer codecs) {
    super(original);
    this.codecs = codecs;
    this.request =
        new ServerHttpRequestDecorator(original.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return body;
          }
        };
  }

  @Override
  public ServerHttpRequest getRequest() {
    return request;
  }

  @Override
  public Mono<MultiValueMap<String, String>> getFormData() {
    return parser().getFormData();
  }

  @Override
  public Mono<MultiValueMap<String, Part>> getMultipartData() {
    return parser().getMultipartData();
  }

  @Override
  public Mono<Void> cleanupMultipart() {
    ServerWebExchange used = parser.get();
    return used == null ? Mono.empty() : used.cleanupMultipart();
  }

  private ServerWebExchange parser() {
    return requireNonNull(
        parser.updateAndGet(
            made ->
                made != null
                    ? made
                    : new DefaultServerWebExchange(
                        request,
                        getResponse(),
                        unused -> Mono.empty(),
                        codecs,
                        new AcceptHeaderLocaleContextResolver())));
  }
}
