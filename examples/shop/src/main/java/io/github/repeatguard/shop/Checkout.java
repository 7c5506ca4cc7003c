package io.github.repeatguard.shop;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.servlet.Refusal;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;

/** One server's application. Its two payment paths have the same handler; one has the guard. */
final class Checkout {
  private static final String FORM = "/checkout";
  private static final String GUARDED = "/pay";
  private static final String UNGUARDED = "/pay-unguarded";

  interface Bank {
    void charge() throws InterruptedException;
  }

  private final String server;
  private final Ledger ledger;
  private final Bank bank;

  Checkout(String server, Ledger ledger, Bank bank) {
    this.server = server;
    this.ledger = ledger;
    this.bank = bank;
  }

  ServletContextHandler guardedBy(RepeatGuard guard) {
    RepeatGuardFilter filter =
        RepeatGuardFilter.builder(guard)
            .formTokenPaths(GUARDED)
            .exclude(UNGUARDED)
            .caller(Visitors::of)
            .onRefusal(this::refuse)
            .build();

    ServletContextHandler application = new ServletContextHandler();
    for (Filter each : List.<Filter>of(new Visitors(), this::noteReplays, filter)) {
      application.addFilter(each, "/*", EnumSet.allOf(DispatcherType.class));
    }
    application.addServlet(new Pages(), "/");
    return application;
  }

  /** Each order has an address of its own, so Back and Reload always return to the same one. */
  private void startOrder(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    boolean guarded = !"off".equals(request.getParameter("guard"));
    String token = RepeatGuardFilter.token(request, GUARDED);
    response.sendRedirect(FORM + "?order=" + ledger.newOrder(Visitors.of(request), guarded, token));
  }

  private void showForm(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Optional<Ledger.Order> order = ledger.orderOf(Visitors.of(request), orderOf(request));
    if (order.isPresent()) {
      View.checkout(response, order.get(), order.get().guarded() ? GUARDED : UNGUARDED);
    } else {
      response.setStatus(HttpServletResponse.SC_NOT_FOUND);
      View.expired(response, true);
    }
  }

  private void pay(HttpServletRequest request, HttpServletResponse response)
      throws IOException, InterruptedException {
    int order = orderOf(request);
    if (ledger.orderOf(Visitors.of(request), order).isEmpty()) {
      response.setStatus(HttpServletResponse.SC_NOT_FOUND);
      View.expired(response, isGuarded(request));
      return;
    }
    bank.charge();
    note(request, Ledger.Result.CHARGED);
    View.receipt(response, isGuarded(request), order, server);
  }

  private void refuse(Refusal refusal, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    note(request, Ledger.Result.REFUSED);
    if (refusal == Refusal.INVALID_TOKEN) {
      View.expired(response, true);
    } else {
      View.refused(response, orderOf(request));
    }
  }

  private void noteReplays(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    chain.doFilter(request, response);
    if (((HttpServletResponse) response).containsHeader("Idempotent-Replayed")) {
      note((HttpServletRequest) request, Ledger.Result.REPLAYED);
    }
  }

  private void note(HttpServletRequest request, Ledger.Result result) {
    int order = orderOf(request);
    if (order != 0) {
      ledger.add(Visitors.of(request), new Ledger.Line(order, isGuarded(request), server, result));
    }
  }

  private static boolean isGuarded(HttpServletRequest request) {
    return request.getServletPath().equals(GUARDED);
  }

  /** Returns the order's number, or 0 if the request has none. */
  private static int orderOf(HttpServletRequest request) {
    String order = request.getParameter("order");
    return order != null && order.matches("\\d{1,9}") ? Integer.parseInt(order) : 0;
  }

  private final class Pages extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      switch (request.getServletPath()) {
        case "/" -> startOrder(request, response);
        case FORM -> showForm(request, response);
        case "/verdict" ->
            View.verdict(response, orderOf(request), ledger.linesOf(Visitors.of(request)));
        case "/statement" -> View.statement(response, ledger.linesOf(Visitors.of(request)));
        case "/shop.css" -> View.file(response, "shop.css", "text/css");
        case "/shop.js" -> View.file(response, "shop.js", "text/javascript");
        case GUARDED, UNGUARDED -> response.sendRedirect(FORM + "?order=" + orderOf(request));
        default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
      }
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException {
      try {
        switch (request.getServletPath()) {
          case GUARDED, UNGUARDED -> pay(request, response);
          default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ServletException("The shop is closing", e);
      }
    }
  }
}
