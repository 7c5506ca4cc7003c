package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LocalServerTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final TestCa CA = new TestCa();

  @Test
  void redisServesTlsWithAPasswordAndIsSilentWhilePaused() throws Exception {
    try (LocalServer redis = LocalServer.redis().tls(CA).password("p@ss").start();
        Socket socket =
            CA.sslContext().getSocketFactory().createSocket(Loopback.HOST, redis.port())) {
      assertThat(redis.url()).isEqualTo("rediss://:p%40ss@127.0.0.1:" + redis.port());
      assertThat(ask(socket, "AUTH p@ss")).isEqualTo("+OK");
      redis.pause();
      socket.setSoTimeout(300);
      assertThatThrownBy(() -> ask(socket, "PING")).isInstanceOf(SocketTimeoutException.class);
      redis.resume();
      socket.setSoTimeout(60_000);
      assertThat(ask(socket, "PING")).isEqualTo("+PONG");
    }
  }

  @Test
  void postgresqlKeepsItsPortAndDataThroughACrash() throws Exception {
    try (LocalServer server = LocalServer.postgresql().tls(CA).start()) {
      String url = server.url() + "&sslmode=verify-full&sslrootcert=" + CA.certificate();
      execute(url, "CREATE TABLE kept (n INT)");
      server.restart();
      assertThat(execute(url, "SELECT n FROM kept")).isTrue();
    }
  }

  @Test
  void aServerThatCannotStartShowsItsLog() {
    assertThatThrownBy(() -> LocalServer.redis().option("no-such-option", "1").start())
        .hasMessageContainingAll("did not start", "no-such-option");
  }

  @Test
  void aMissingProgramSaysWhatToInstall() {
    assertThatThrownBy(() -> Programs.find("some-package", "no-such-program"))
        .hasMessageContaining("Cannot find no-such-program. Install some-package");
  }

  @Test
  void nothingOutlastsAKilledJvm() {
    try (ChildJvm owner = ChildJvm.start(Owner.class)) {
      int port = Integer.parseInt(owner.nextLine(PATIENCE));
      Path folder = Path.of(owner.nextLine(PATIENCE));
      assertThat(Loopback.listens(port)).isTrue();
      ProcessHandle.of(owner.pid()).orElseThrow().destroyForcibly();
      await().atMost(PATIENCE).until(() -> !Loopback.listens(port) && !Files.exists(folder));
    }
  }

  private static String ask(Socket socket, String command) throws IOException {
    socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
  }

  private static boolean execute(String url, String sql) throws Exception {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }

  static final class Owner {
    private Owner() {}

    public static void main(String[] args) throws IOException {
      try (LocalServer redis = LocalServer.redis().start()) {
        System.out.println(redis.port());
        System.out.println(redis.folder());
        System.in.readAllBytes();
      }
    }
  }
}
