package io.github.repeatguard.servlet;

import io.github.repeatguard.testsupport.Scratch;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.server.handler.EagerContentHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** An embedded container, in the version that goes with the Servlet API on the class path. */
enum Engine {
  TOMCAT {
    @Override
    int start(Consumer<ServletContext> setUp) throws Exception {
      Tomcat tomcat = new Tomcat();
      String base = Scratch.folder("tomcat").toString();
      tomcat.setBaseDir(base);
      Connector connector = tomcat.getConnector();
      connector.setPort(0);
      connector.setProperty("address", "127.0.0.1");
      connector.setProperty("acceptCount", "500");
      connector.setProperty("compression", "on");
      Context context = tomcat.addContext(CONTEXT, base);
      context.addServletContainerInitializer(
          (types, application) -> setUp.accept(application), null);
      for (int status : ERRORS) {
        ErrorPage page = new ErrorPage();
        page.setErrorCode(status);
        page.setLocation("/error");
        context.addErrorPage(page);
      }
      tomcat.start();
      return connector.getLocalPort();
    }
  },

  JETTY {
    @Override
    int start(Consumer<ServletContext> setUp) throws Exception {
      // Jetty's two environments have the same classes in two packages.
      String prefix = "org.eclipse.jetty." + (SERVLET_6_1 ? "ee11" : "ee10") + ".servlet.";
      int withSessions = 1;
      ContextHandler context =
          Class.forName(prefix + "ServletContextHandler")
              .asSubclass(ContextHandler.class)
              .getConstructor(int.class)
              .newInstance(withSessions);
      Object pages = Class.forName(prefix + "ErrorPageErrorHandler").getConstructor().newInstance();
      for (int status : ERRORS) {
        pages
            .getClass()
            .getMethod("addErrorPage", int.class, String.class)
            .invoke(pages, status, "/error");
      }
      context.setErrorHandler((Request.Handler) pages);
      context.setContextPath(CONTEXT);
      context.setTempDirectory(Scratch.folder("jetty").toFile());
      context.addEventListener(
          new ServletContextListener() {
            @Override
            public void contextInitialized(ServletContextEvent event) {
              setUp.accept(event.getServletContext());
            }
          });
      Server server =
          new Server(new QueuedThreadPool(250), new JettyTimer(), /* bufferPool= */ null);
      ServerConnector connector = new ServerConnector(server);
      connector.setHost("127.0.0.1");
      connector.setAcceptQueueSize(500);
      server.addConnector(connector);
      // The filter reads a body before the handler runs. Without it, a body that comes after the
      // response has ended makes Jetty reset the connection, and the client lose that response.
      EagerContentHandler bodyFirst =
          new EagerContentHandler(context, new EagerContentHandler.RetainedContentLoaderFactory());
      bodyFirst.exclude(request -> !request.getHeaders().contains(Site.NO_FILTER));
      server.setHandler(bodyFirst);
      server.start();
      return connector.getLocalPort();
    }
  };

  static final boolean SERVLET_6_1 =
      Stream.of(HttpServletResponse.class.getFields())
          .anyMatch(field -> field.getName().equals("SC_PERMANENT_REDIRECT"));
  static final String CONTEXT = "/app";
  private static final List<Integer> ERRORS = List.of(403, 500);

  /** Starts a server that lasts as long as this JVM, and returns its port. */
  abstract int start(Consumer<ServletContext> setUp) throws Exception;
}
