package io.github.repeatguard.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.http.filter.FilterBuilder;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import jakarta.servlet.Filter;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseCookie;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.WebHandler;
import org.springframework.web.server.WebSession;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import org.springframework.web.server.handler.ResponseStatusExceptionHandler;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;

/**
 * A server with its own filter, which lasts as long as this JVM. A filter in front signs in the
 * user of {@code X-Login}, and starts a session for {@code X-Start-Session}.
 */
enum Stack {
  TOMCAT {
    @Override
    int start() throws Exception {
      Tomcat tomcat = new Tomcat();
      String base = Scratch.folder("tomcat").toString();
      tomcat.setBaseDir(base);
      tomcat.setSilent(true);
      tomcat.getConnector().setPort(0);
      tomcat.getConnector().setProperty("address", Loopback.HOST);
      tomcat.addContext("", base).addServletContainerInitializer((types, app) -> setUp(app), null);
      tomcat.start();
      return tomcat.getConnector().getLocalPort();
    }
  },

  JETTY {
    @Override
    int start() throws Exception {
      ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
      context.setTempDirectory(Scratch.folder("jetty").toFile());
      context.addServletContainerInitializer((types, app) -> setUp(app));
      Server server = new Server(Loopback.address(0));
      server.setHandler(context);
      server.start();
      return ((ServerConnector) server.getConnectors()[0]).getLocalPort();
    }
  },

  NETTY {
    @Override
    int start() {
      var handler =
          WebHttpHandlerBuilder.webHandler(exchange -> webHandler.handle(exchange))
              .filter(
                  Stack::signIn,
                  (exchange, chain) -> inFront.filter(exchange, chain),
                  (exchange, chain) -> webFilter.filter(exchange, chain))
              .exceptionHandler(new ResponseStatusExceptionHandler())
              .build();
      return HttpServer.create()
          .host(Loopback.HOST)
          .port(0)
          .handle(new ReactorHttpHandlerAdapter(handler))
          .bindNow()
          .port();
    }
  };

  /** What a handler can see and do on every stack. */
  record Incoming(int size, Runnable release, Consumer<Throwable> failed) {}

  record Outgoing(int status, String body) {}

  private static final Map<Stack, Integer> PORTS = new EnumMap<>(Stack.class);
  private static volatile Filter servletFilter;
  private static volatile WebFilter webFilter;
  static volatile Function<Incoming, Mono<Outgoing>> handler;

  /** These two are WebFlux's alone. */
  static volatile WebFilter inFront;

  static volatile WebHandler webHandler;

  abstract int start() throws Exception;

  int port() {
    return PORTS.computeIfAbsent(this, stack -> assertDoesNotThrow(stack::start));
  }

  /** Gives all stacks new filters on one guard. */
  static void reset(RepeatGuard guard, Consumer<FilterBuilder<?, ?>> options) {
    RepeatGuardFilter.Builder servlet = RepeatGuardFilter.builder(guard);
    RepeatGuardWebFilter.Builder reactive = RepeatGuardWebFilter.builder(guard);
    options.accept(servlet);
    options.accept(reactive);
    servletFilter = servlet.build();
    webFilter = reactive.build();
    inFront = (exchange, chain) -> chain.filter(exchange);
    webHandler = Stack::handle;
  }

  static Mono<Void> say(ServerWebExchange exchange, String text) {
    ServerHttpResponse response = exchange.getResponse();
    return response.writeWith(Mono.just(response.bufferFactory().wrap(text.getBytes(UTF_8))));
  }

  static void setUp(ServletContext application) {
    application
        .addFilter(
            "front",
            (in, out, chain) -> servletFilter.doFilter(signIn((HttpServletRequest) in), out, chain))
        .addMappingForUrlPatterns(null, false, "/*");
    ServletRegistration.Dynamic servlet =
        application.addServlet(
            "handler",
            new HttpServlet() {
              private static final long serialVersionUID = 1L;

              @Override
              protected void service(HttpServletRequest in, HttpServletResponse out)
                  throws IOException {
                handle(in, out);
              }
            });
    servlet.addMapping("/");
    servlet.setMultipartConfig(new MultipartConfigElement(""));
  }

  private static HttpServletRequest signIn(HttpServletRequest request) {
    request.getSession(request.getHeader("X-Start-Session") != null);
    String user = request.getHeader("X-Login");
    return new HttpServletRequestWrapper(request) {
      @Override
      public Principal getUserPrincipal() {
        return user == null ? null : () -> user;
      }
    };
  }

  private static Mono<Void> signIn(ServerWebExchange exchange, WebFilterChain chain) {
    HttpHeaders headers = exchange.getRequest().getHeaders();
    String user = headers.getFirst("X-Login");
    Mono<Principal> principal = user == null ? Mono.empty() : Mono.just(() -> user);
    Mono<?> session =
        headers.getFirst("X-Start-Session") == null
            ? Mono.empty()
            : exchange.getSession().doOnNext(WebSession::start);
    return session.then(chain.filter(exchange.mutate().principal(principal).build()));
  }

  private static void handle(HttpServletRequest in, HttpServletResponse out) throws IOException {
    Incoming incoming =
        new Incoming(
            in.getInputStream().readAllBytes().length,
            () -> RepeatGuardFilter.release(in),
            failure -> RepeatGuardFilter.failed(in, failure));
    Outgoing outgoing = handler.apply(incoming).block();
    out.setStatus(outgoing.status);
    out.setContentType("text/plain");
    out.addHeader("Link", "</a>");
    out.addHeader("Link", "</b>");
    out.addHeader("Set-Cookie", "cart=empty");
    out.getOutputStream().write(outgoing.body.getBytes(UTF_8));
  }

  private static Mono<Void> handle(ServerWebExchange exchange) {
    ServerHttpResponse out = exchange.getResponse();
    return DataBufferUtils.join(exchange.getRequest().getBody())
        .map(
            body -> {
              int size = body.readableByteCount();
              DataBufferUtils.release(body);
              return size;
            })
        .defaultIfEmpty(0)
        .flatMap(
            size ->
                handler.apply(
                    new Incoming(
                        size,
                        () -> RepeatGuardWebFilter.release(exchange),
                        failure -> RepeatGuardWebFilter.failed(exchange, failure))))
        .flatMap(
            outgoing -> {
              out.setRawStatusCode(outgoing.status);
              out.getHeaders().set("Content-Type", "text/plain");
              out.getHeaders().addAll("Link", List.of("</a>", "</b>"));
              out.addCookie(ResponseCookie.from("cart", "empty").build());
              return say(exchange, outgoing.body);
            });
  }
}
