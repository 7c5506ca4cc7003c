package io.github.repeatguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** A Tomcat whose handler reads the whole body, with and without a filter, and its one client. */
final class WebServer implements AutoCloseable {
  static final String PLAIN = "/plain";
  static final String GUARDED = "/guarded";

  private static final byte[] FILLING = " ".repeat(1 << 16).getBytes(UTF_8);

  private final Tomcat tomcat = new Tomcat();
  private final BlockingQueue<Long> times = new LinkedBlockingQueue<>();
  private final Socket client = new Socket();
  private final OutputStream toServer;
  private final BufferedReader fromServer;
  private long requests;

  /** {@code inHandler} runs when the handler has read the body. */
  WebServer(Filter guard, Runnable inHandler) throws IOException, LifecycleException {
    tomcat.setBaseDir(Scratch.folder("tomcat").toString());
    Connector connector = new Connector();
    connector.setProperty("address", Loopback.HOST);
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setPort(0);
    tomcat.setConnector(connector);
    StandardContext context = (StandardContext) tomcat.addContext("", null);
    // These look for leaks at shutdown, and warn that the JDK is closed to them.
    context.setClearReferencesThreadLocals(false);
    context.setClearReferencesRmiTargets(false);
    Tomcat.addServlet(context, "handler", new Handler(inHandler)).addMapping("/*");
    addFilter(
        context,
        "/*",
        (request, response, chain) -> {
          long start = System.nanoTime();
          chain.doFilter(request, response);
          // Sending counts on both paths, whichever of them would flush by itself.
          response.flushBuffer();
          times.add(System.nanoTime() - start);
        });
    addFilter(context, GUARDED, guard);
    tomcat.start();
    client.connect(Loopback.address(connector.getLocalPort()));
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
    Calls.check(line != null && line.startsWith("HTTP/1.1 200"), "Tomcat answered " + line);
    while (line != null && !line.isEmpty()) {
      line = fromServer.readLine();
    }
    Calls.check(
        String.valueOf(bytes).equals(fromServer.readLine()), "The handler missed some bytes");
    return requireNonNull(times.poll(1, TimeUnit.MINUTES), "The filter chain did not return");
  }

  private static void addFilter(Context context, String pattern, Filter filter) {
    FilterDef definition = new FilterDef();
    definition.setFilterName(pattern);
    definition.setFilter(filter);
    context.addFilterDef(definition);
    FilterMap mapping = new FilterMap();
    mapping.setFilterName(pattern);
    mapping.addURLPattern(pattern);
    context.addFilterMap(mapping);
  }

  @Override
  public void close() throws IOException, LifecycleException {
    client.close();
    tomcat.stop();
    tomcat.destroy();
  }

  private static final class Handler extends HttpServlet {
    private static final long serialVersionUID = 1L;

    private final transient Runnable inHandler;

    Handler(Runnable inHandler) {
      this.inHandler = inHandler;
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      long bytes = request.getInputStream().transferTo(OutputStream.nullOutputStream());
      inHandler.run();
      response.setContentType("application/json");
      byte[] reply = (bytes + "\n").getBytes(UTF_8);
      response.setContentLength(reply.length);
      response.getOutputStream().write(reply);
    }
  }
}
