package io.github.repeatguard.webflux.internal.exchange;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/**
 * The other end of a request. WebFlux cancels a handler whose client hangs up, perhaps half-way
 * through its work. That client will retry, so here the work goes on, and is only told.
 */
public final class Client {
  private static final Logger LOG = System.getLogger(Client.class.getName());

  private final Sinks.Empty<Void> hangUp = Sinks.empty();
  private volatile boolean hungUp;

  private Client() {}

  /** Returns the work, which a cancellation does not reach. */
  public static Mono<Void> outlasting(Function<Client, Mono<Void>> work) {
    return Mono.create(
        sink -> {
          Client client = new Client();
          sink.onCancel(
              () -> {
                client.hungUp = true;
                var unused = client.hangUp.tryEmitEmpty();
              });
          Consumer<Throwable> failed =
              failure -> {
                if (!client.hungUp) {
                  sink.error(failure);
                } else if (!DisconnectedClientHelper.isClientDisconnectedException(failure)) {
                  LOG.log(Level.WARNING, "A request failed after its client had hung up", failure);
                }
              };
          var unused =
              work.apply(client)
                  .subscribe(null, failed, sink::success, Context.of(sink.contextView()));
        });
  }

  /** Returns whether nobody waits for the response, which may by now be another's to write. */
  public boolean hasHungUp() {
    return hungUp;
  }

  /** Completes when the client hangs up, or a filter in front gives up on the request. */
  public Mono<Void> hangUp() {
    return hangUp.asMono();
  }
}
