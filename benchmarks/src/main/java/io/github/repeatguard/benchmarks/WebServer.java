package io.github.repeatguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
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
  private long requests;

  /** {@code inHandler} runs when the handler has read the body. */
  WebServer(Filter guard, Runnable inHandler) throws LifecycleException {
    tomcat.setBaseDir(Scratch.folder("tomcat").toString());
    Connector connector = new Connector();
    connector.setProperty("address", Loopback.HOST);
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setPort(0);
    tomcat.setConnector(connector);
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "handler", new Handler(inHandler)).addMapping("/*");
    addFilter(
        context,
        "/*",
        (request, response, chain) -> {
          long start = System.nanoTime();
          chain.doFilter(request, response);
          times.add(System.nanoTime() - start);
        });
    addFilter(context, GUARDED, guard);
    tomcat.start();
  }

  /** Posts a JSON body that was never sent before, and returns its time in the filter chain. */
  long post(String path, int bytes, boolean idempotencyKey) throws Exception {
    URI uri =
        URI.create("http://" + Loopback.HOST + ":" + tomcat.getConnector().getLocalPort() + path);
    HttpURLConnection http = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    String id = Request.number(++requests).order();
    http.setRequestProperty("Content-Type", "application/json");
    http.setRequestProperty("Accept", "application/json");
    if (idempotencyKey) {
      http.setRequestProperty("Idempotency-Key", id);
    }
    http.setDoOutput(true);
    if (bytes > FILLING.length) {
      http.setFixedLengthStreamingMode(bytes);
    }
    try (OutputStream body = http.getOutputStream()) {
      byte[] json = ("{\"order\":\"" + id + "\"}").getBytes(UTF_8);
      body.write(json);
      for (int left = bytes - json.length; left > 0; left -= FILLING.length) {
        body.write(FILLING, 0, Math.min(left, FILLING.length));
      }
    }
    try (InputStream reply = http.getInputStream()) {
      String read = new String(reply.readAllBytes(), UTF_8);
      Calls.check(read.equals(String.valueOf(bytes)), "The handler did not read the whole body");
    }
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
  public void close() throws LifecycleException {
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
      response.getOutputStream().print(bytes);
    }
  }
}
