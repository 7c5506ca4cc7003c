package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.RedisNode;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Stands for a managed service or a proxy: a function answers each command, as text. */
final class MockService implements AutoCloseable {
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Function<List<String>, Object> answers;

  /** An {@link IllegalStateException} from {@code answers} is an error reply. */
  MockService(Function<List<String>, Object> answers) throws IOException {
    this.answers = answers;
    listener = new ServerSocket(Loopback.freePort(), 64, Loopback.address(0).getAddress());
    threads.execute(this::accept);
  }

  String url() {
    return "redis://" + Loopback.HOST + ":" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(new BufferedInputStream(client.getInputStream()));
      while (true) {
        List<String> command =
            ((List<?>) RedisNode.read(in)).stream().map(String.class::cast).toList();
        client.getOutputStream().write(replyTo(command).getBytes(ISO_8859_1));
      }
    } catch (IOException gone) {
      // The client has hung up.
    }
  }

  private String replyTo(List<String> command) {
    try {
      return encode(answers.apply(command));
    } catch (IllegalStateException e) {
      return "-" + e.getMessage() + "\r\n";
    }
  }

  private static String encode(Object reply) {
    if (reply instanceof List<?> items) {
      return "*"
          + items.size()
          + "\r\n"
          + items.stream().map(MockService::encode).collect(Collectors.joining());
    }
    if (reply instanceof String text) {
      return "$" + text.length() + "\r\n" + text + "\r\n";
    }
    return reply == null ? "$-1\r\n" : ":" + reply + "\r\n";
  }
}
