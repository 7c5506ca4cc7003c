package io.github.repeatguard.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** The servlet filter's server. */
final class TomcatServer extends WebServer {
  private final Tomcat tomcat = new Tomcat();

  /** {@code inHandler} runs when the handler has read the body. */
  TomcatServer(Filter guard, Runnable inHandler) throws IOException, LifecycleException {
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
    connect(connector.getLocalPort());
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
  public void close() throws IOException {
    super.close();
    try {
      tomcat.stop();
      tomcat.destroy();
    } catch (LifecycleException e) {
      throw new IOException(e);
    }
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
