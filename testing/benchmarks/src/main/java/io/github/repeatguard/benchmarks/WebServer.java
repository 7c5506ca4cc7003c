package io.github.repeatguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.Loopback;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A server whose handler reads the whole body, with and without a filter, and its one client. */
abstract class WebServer implements AutoCloseable {
  static final String PLAIN = "/plain";
  static final String GUARDED = "/guarded";

  private static final byte[] FILLING = " ".repeat(1 << 16).getBytes(UTF_8);

  /** The server adds each request's time in its filter chain. */
  final BlockingQueue<Long> times = new LinkedBlockingQueue<>();

  private final Socket client = new Socket();
  private OutputStream toServer = OutputStream.nullOutputStream();
  private BufferedReader fromServer = new BufferedReader(Reader.nullReader());
  private long requests;

  final void connect(int port) throws IOException {
    client.connect(Loopback.address(port));
    client.setTcpNoDelay(true);
    client.setSoTimeout(60_000);
    toServer = new BufferedOutputStream(client.getOutputStream());
    fromServer = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
  }

  /**
   * Posts a JSON body that was never sent before, and returns its time in the filter chain. A small
   * request goes in one write. The JDK's clients make two, and the wait between would be timed.
   */
  long post(String path, int bytes, boolean idempotencyKey) throws Exception {
    String id = Request.number(++requests).order();
    String json = "{\"order\":\"" + id + "\"}";
    String head =
        String.join(
            "\r\n",
            "POST " + path + " HTTP/1.1",
            "Host: " + Loopback.HOST,
            "Content-Type: application/json",
            "Content-Length: " + bytes,
            (idempotencyKey ? "Idempotency-Key: " : "X-Request-Id: ") + id);
    toServer.write((head + "\r\n\r\n" + json).getBytes(UTF_8));
    for (int left = bytes - json.length(); left > 0; left -= FILLING.length) {
      toServer.write(FILLING, 0, Math.min(left, FILLING.length));
    }
    toServer.flush();

    String line = fromServer.readLine();
    Calls.check(line != null && line.startsWith("HTTP/1.1 200"), "The server answered " + line);
    while (line != null && !line.isEmpty()) {
      line = fromServer.readLine();
    }
    Calls.check(
        String.valueOf(bytes).equals(fromServer.readLine()), "The handler missed some bytes");
    return requireNonNull(times.poll(1, TimeUnit.MINUTES), "The filter chain did not return");
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
