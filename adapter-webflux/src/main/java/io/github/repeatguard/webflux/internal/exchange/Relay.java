package io.github.repeatguard.webflux.internal.exchange;

import io.github.repeatguard.http.internal.response.Recording;
import java.util.function.Function;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/**
 * Passes a streamed body on at the client's pace. If the client goes, it reads on to the end,
 * unless the body cannot be stored or seems to be endless.
 */
final class Relay extends BaseSubscriber<byte[]> {
  private final Sinks.Many<byte[]> out = Sinks.many().unicast().onBackpressureBuffer();
  private final Sinks.Empty<Void> ended = Sinks.empty();
  private final Context context;
  private long size;
  private volatile boolean unheard;

  private Relay(Context context) {
    this.context = context;
  }

  /**
   * Sends a body.
   *
   * @param settle runs when the body has ended or was given up, before a failure to send is passed
   *     on
   */
  static Mono<Void> of(
      Flux<byte[]> body, Function<Flux<byte[]>, Mono<Void>> send, Mono<Void> settle) {
    return Mono.deferContextual(
        context -> {
          Relay relay = new Relay(Context.of(context));
          body.subscribe(relay);
          return send.apply(relay.out.asFlux().hide().doOnRequest(relay::request))
              .materialize()
              .delayUntil(sent -> relay.rest().then(settle))
              .<Void>dematerialize()
              .doFinally(signal -> relay.cancel());
        });
  }

  /** Reads what the client did not take. It fails if the body has. */
  private Mono<Void> rest() {
    unheard = true;
    requestUnbounded();
    return ended.asMono().timeout(Recording.PATIENCE, Mono.empty());
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  protected void hookOnSubscribe(Subscription subscription) {
    // The client asks for the first bytes.
  }

  @Override
  protected void hookOnNext(byte[] bytes) {
    size += bytes.length;
    if (!unheard) {
      var unused = out.tryEmitNext(bytes);
    } else if (size > Recording.LIMIT) {
      cancel();
      var unused = ended.tryEmitEmpty();
    }
  }

  @Override
  protected void hookOnComplete() {
    var unusedEnd = ended.tryEmitEmpty();
    var unused = out.tryEmitComplete();
  }

  @Override
  protected void hookOnError(Throwable failure) {
    var unusedEnd = ended.tryEmitError(failure);
    var unused = out.tryEmitError(failure);
  }
}
