package io.github.repeatguard.tck;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
  private final AtomicInteger received = new AtomicInteger();
  private ServerSocket echo;
  private FaultProxy proxy;
  private Socket client;

  @BeforeEach
  void connect() throws IOException {
    echo = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
    Link.spawn(
        () -> {
          while (true) {
            Socket accepted = echo.accept();
            Link.spawn(() -> echo(accepted));
          }
        });
    proxy = FaultProxy.to(new InetSocketAddress(echo.getInetAddress(), echo.getLocalPort()));
    client = open();
    assertThat(roundTrip(client, 1)).isEqualTo(1);
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    proxy.close();
    echo.close();
  }

  @Test
  void refusingResetsOldAndNewConnectionsUntilRestored() throws IOException {
    proxy.refuse();
    assertThatThrownBy(() -> roundTrip(client, 2)).isInstanceOf(SocketException.class);
    assertThatThrownBy(() -> roundTripOnNewConnection(2)).isInstanceOf(SocketException.class);
    assertThat(received).hasValue(1);
    proxy.restore();
    assertThat(roundTripOnNewConnection(3)).isEqualTo(3);
  }

  @Test
  void aRequestThatSilenceHeldBackArrivesLate() throws IOException {
    proxy.silence();
    client.setSoTimeout(200);
    assertThatThrownBy(() -> roundTrip(client, 2)).isInstanceOf(SocketTimeoutException.class);
    assertThat(received).hasValue(1);
    proxy.restore();
    client.setSoTimeout(30_000);
    assertThat(client.getInputStream().read()).isEqualTo(2);
  }

  @Test
  void oneReplyIsDroppedAfterItsRequestWentThrough() throws IOException {
    Future<Void> dropped = proxy.dropNextReply();
    assertThatThrownBy(() -> roundTrip(client, 2)).isInstanceOf(SocketException.class);
    assertThat(dropped).isDone().isNotCancelled();
    assertThat(received).hasValue(2);
    assertThat(roundTripOnNewConnection(3)).isEqualTo(3);
  }

  @Test
  void aConditionPicksTheReplyToDrop() throws IOException {
    Future<Void> dropped = proxy.dropReplyWhen(() -> received.get() == 3);
    assertThat(roundTrip(client, 2)).isEqualTo(2);
    assertThat(dropped).isNotDone();
    assertThatThrownBy(() -> roundTrip(client, 3)).isInstanceOf(SocketException.class);
  }

  @Test
  void restoringCancelsADrop() throws IOException {
    Future<Void> dropped = proxy.dropNextReply();
    proxy.restore();
    assertThat(dropped).isCancelled();
    assertThat(roundTrip(client, 2)).isEqualTo(2);
  }

  @Test
  void aDelayHoldsEveryReplyButLetsThemOverlap() throws Exception {
    proxy.delay(Duration.ofSeconds(1));
    long start = System.nanoTime();
    for (int i = 0; i < 40; i++) {
      client.getOutputStream().write(i);
      Thread.sleep(2);
    }
    proxy.delay(Duration.ZERO);
    for (int i = 0; i < 40; i++) {
      assertThat(client.getInputStream().read()).isEqualTo(i);
    }
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isBetween(Duration.ofMillis(999), Duration.ofSeconds(20));
  }

  @Test
  void aLongStreamAndItsEndPassUnchanged() throws Exception {
    proxy.delay(Duration.ofMillis(1));
    byte[] sent = ValueChecks.noise(1 << 20);
    CompletableFuture<byte[]> back = new CompletableFuture<>();
    Link.spawn(() -> back.complete(client.getInputStream().readAllBytes()));
    client.getOutputStream().write(sent);
    client.shutdownOutput();
    assertThat(back.get(30, SECONDS)).isEqualTo(sent);
  }

  @Test
  void closingResetsEveryConnection() {
    proxy.close();
    assertThatThrownBy(() -> roundTrip(client, 2)).isInstanceOf(SocketException.class);
  }

  @Test
  void aNegativeDelayIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> proxy.delay(Duration.ofMillis(-1)));
  }

  private void echo(Socket accepted) throws IOException {
    try (accepted) {
      accepted.setTcpNoDelay(true);
      byte[] buffer = new byte[8192];
      for (int count; (count = accepted.getInputStream().read(buffer)) > 0; ) {
        received.addAndGet(count);
        accepted.getOutputStream().write(buffer, 0, count);
      }
    }
  }

  private Socket open() throws IOException {
    Socket socket = new Socket(proxy.address().getAddress(), proxy.address().getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(30_000);
    return socket;
  }

  private int roundTripOnNewConnection(int value) throws IOException {
    try (Socket socket = open()) {
      return roundTrip(socket, value);
    }
  }

  private static int roundTrip(Socket socket, int value) throws IOException {
    socket.getOutputStream().write(value);
    int reply = socket.getInputStream().read();
    if (reply < 0) {
      throw new SocketException("ended");
    }
    return reply;
  }
}
