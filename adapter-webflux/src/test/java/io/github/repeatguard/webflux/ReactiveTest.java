package io.github.repeatguard.webflux;

import static io.github.repeatguard.webflux.Post.KEYED;
import static io.github.repeatguard.webflux.Post.ORDER;
import static io.github.repeatguard.webflux.Stack.NETTY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.github.repeatguard.http.Problem;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * What only WebFlux has: event loops, cancellation, streams, and forms that the exchange parses.
 */
class ReactiveTest extends GuardedServers {
  private static final int IN_FLIGHT = 1000;

  @Test
  void blockingOnAnEventLoopIsNoticed() {
    Stack.webHandler = exchange -> Mono.fromRunnable(() -> LockSupport.parkNanos(1000));
    ORDER.to(NETTY);
    assertThat(BLOCKED).isNotEmpty();
    BLOCKED.clear();
  }

  @Test
  void aThousandRequestsInFlightAndTheirWaitingRepeatsTakeNoThreadEach() throws IOException {
    configure(policy -> policy, filter -> filter.waitUpTo(Duration.ofMinutes(2)));
    ORDER.to(NETTY);
    handleSlowly();
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    threads.resetPeakThreadCount();
    int before = threads.getThreadCount();
    List<Socket> clients = new ArrayList<>();
    try {
      for (int i = 0; i < IN_FLIGHT + IN_FLIGHT / 5; i++) {
        String body = String.valueOf(i % IN_FLIGHT);
        clients.add(ORDER.with("Accept", "text/html").open(NETTY, body.length(), body));
      }
      eventually().until(() -> runs.get() == 1 + IN_FLIGHT);
      openGate();
      for (Socket client : clients) {
        assertThat(new String(client.getInputStream().readNBytes(12), UTF_8)).endsWith("201");
      }
    } finally {
      for (Socket client : clients) {
        client.close();
      }
    }
    assertThat(threads.getPeakThreadCount() - before).isLessThan(IN_FLIGHT / 10);
    assertThat(runs).hasValue(1 + IN_FLIGHT);
  }

  @Test
  void theHandlerGetsItsFormItsUploadAndTheSubscribersContext() {
    Stack.inFront = (exchange, chain) -> chain.filter(exchange).contextWrite(c -> c.put("by", "!"));
    Stack.webHandler = this::echoForm;
    assertThat(ORDER.form("item=t%C3%A9a").to(NETTY).body()).isEqualTo("téa!");
    String large = "x".repeat(200_000);
    assertThat(ORDER.upload("b", large).to(NETTY).body()).isEqualTo(large + "!");
  }

  @Test
  void formsThatAFilterInFrontHasParsedAreStillToldApart() {
    Stack.inFront =
        (exchange, chain) ->
            exchange.getFormData().then(exchange.getMultipartData()).then(chain.filter(exchange));
    Stack.webHandler = this::echoForm;
    for (String item : List.of("tea", "jam")) {
      assertThat(ORDER.form("item=" + item).to(NETTY).body()).isEqualTo(item);
      assertThat(ORDER.upload("b", item).to(NETTY).body()).isEqualTo(item);
    }
    assertRefused(Problem.ALREADY_DONE, ORDER.form("item=tea").to(NETTY));
    assertRefused(Problem.ALREADY_DONE, ORDER.upload("c", "tea").to(Stack.TOMCAT));
  }

  @Test
  void aBodyThatAFilterInFrontHasUsedUpIsAnErrorAndNotOneKeyForAll() {
    Stack.inFront =
        (exchange, chain) ->
            exchange
                .getRequest()
                .getBody()
                .map(DataBufferUtils::release)
                .then(chain.filter(exchange));
    assertThat(ORDER.to(NETTY).statusCode()).isEqualTo(500);
    assertThat(ORDER.form("item=tea").to(NETTY).statusCode()).isEqualTo(500);
    assertThat(runs).hasValue(0);
  }

  @Test
  void aStreamReachesItsClientAsItComesAndIsRecordedToItsEndAfterAHangUp() throws IOException {
    stream(Flux.concat(Mono.just("first,"), gate.asMono().thenMany(Flux.just("second,", "third"))));
    hangUpAfter("first,");
    assertRefused(Problem.IN_PROGRESS, KEYED.to(NETTY));
    openGate();
    assertReplayed("first,second,third", onceSettled(KEYED, NETTY));
  }

  @Test
  void anEndlessStreamIsStoppedAfterAHangUpAndCountsAsDone() throws IOException {
    AtomicBoolean stopped = new AtomicBoolean();
    stream(Mono.just("more".repeat(1000)).repeat().doOnCancel(() -> stopped.set(true)));
    hangUpAfter("more");
    assertRefused(Problem.ALREADY_DONE, onceSettled(KEYED, NETTY));
    eventually().untilTrue(stopped);
  }

  @Test
  void aStreamThatFailsHalfWayIsAFailure() {
    stream(Flux.concat(Mono.just("first,"), Mono.error(new IllegalStateException("broken"))));
    assertThatThrownBy(() -> KEYED.to(NETTY)).hasCauseInstanceOf(IOException.class);
    stream(Flux.just("who", "le"));
    assertThat(KEYED.to(NETTY).body()).isEqualTo("whole");
    assertReplayed("whole", KEYED.to(NETTY));
  }

  @Test
  void aHandlerThatAFilterInFrontHasTimedOutIsStillRecorded() {
    Sinks.Empty<Void> started = Sinks.empty();
    handle(
        in ->
            Mono.fromRunnable(started::tryEmitEmpty)
                .then(gate.asMono())
                .thenReturn(new Stack.Outgoing(201, "paid")));
    Stack.inFront =
        (exchange, chain) ->
            chain
                .filter(exchange)
                .timeout(
                    started.asMono(),
                    Mono.error(new ResponseStatusException(HttpStatus.GATEWAY_TIMEOUT)));
    assertThat(KEYED.to(NETTY).statusCode()).isEqualTo(504);
    Stack.inFront = (exchange, chain) -> chain.filter(exchange);
    openGate();
    assertReplayed("paid", onceSettled(KEYED, NETTY));
  }

  @Test
  void headersOfFiltersInFrontAreNotStoredAndAnErrorKeepsTheHandlers() {
    AtomicInteger requests = new AtomicInteger();
    Stack.inFront =
        (exchange, chain) -> {
          exchange.getResponse().getHeaders().set("X-Request", "r" + requests.incrementAndGet());
          return chain.filter(exchange);
        };
    Stack.webHandler =
        exchange -> {
          exchange.getResponse().getHeaders().set("Location", "/orders/7");
          exchange.getResponse().setStatusCode(HttpStatus.SEE_OTHER);
          return requests.get() == 1
              ? Mono.error(new ResponseStatusException(HttpStatus.GONE))
              : Mono.empty();
        };
    for (int status : List.of(410, 303, 303)) {
      HttpResponse<String> reply = KEYED.to(NETTY);
      assertThat(reply.statusCode()).isEqualTo(status);
      assertThat(reply.headers().allValues("Location")).containsExactly("/orders/7");
      assertThat(reply.headers().allValues("X-Request")).containsExactly("r" + requests.get());
    }
    assertReplayed("", KEYED.to(NETTY));
  }

  @Test
  void aLargeBodyLeavesNoFileOpenWhetherItEndsOrBreaksOff() throws IOException {
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    String large = "x".repeat(300_000);
    ORDER.body(large).to(NETTY);
    long open = system.getOpenFileDescriptorCount();
    for (int i = 0; i < 30; i++) {
      ORDER.at("/" + i).body(large).to(NETTY);
      try (Socket client = ORDER.open(NETTY, 1_000_000, large)) {
        client.shutdownOutput();
        client.getInputStream().readAllBytes();
      }
    }
    eventually().until(() -> system.getOpenFileDescriptorCount() < open + 15);
    assertThat(runs).hasValue(31);
    assertThat(spills).isEmptyDirectory();
  }

  private Mono<Void> echoForm(ServerWebExchange exchange) {
    return exchange
        .getFormData()
        .mapNotNull(form -> form.getFirst("item"))
        .switchIfEmpty(
            exchange
                .getMultipartData()
                .flatMap(parts -> DataBufferUtils.join(parts.getFirst("file").content()))
                .map(content -> content.toString(UTF_8)))
        .flatMap(
            text ->
                Mono.deferContextual(c -> Stack.say(exchange, text + c.getOrDefault("by", ""))));
  }

  private static void stream(Flux<String> pieces) {
    Stack.webHandler =
        exchange -> {
          DataBufferFactory buffers = exchange.getResponse().bufferFactory();
          return exchange
              .getResponse()
              .writeAndFlushWith(pieces.map(text -> Mono.just(buffers.wrap(text.getBytes(UTF_8)))));
        };
  }

  private static void hangUpAfter(String start) throws IOException {
    try (Socket client = KEYED.open(NETTY, 3, "tea")) {
      BufferedReader response =
          new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
      assertThat(response.lines().anyMatch(line -> line.startsWith(start))).isTrue();
    }
  }
}
