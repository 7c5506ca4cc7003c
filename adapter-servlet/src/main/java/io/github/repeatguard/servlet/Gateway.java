package io.github.repeatguard.servlet;

import io.github.repeatguard.Claim;
import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides for each dispatch whether it passes, runs under a claim, is replayed or is refused. */
record Gateway(
    Routes routes, Modes modes, Limits limits, Exchange.Rules rules, Refusal.Handler refusals) {
  private static final String VISITS = Gateway.class.getName();
  private static final String NEXT_TOKEN = VISITS + ".nextToken";

  /** The filters that a request has passed, the latest first. */
  private record Visit(Gateway gateway, @Nullable Visit earlier) {
    static @Nullable Visit of(ServletRequest request) {
      return request.getAttribute(VISITS) instanceof Visit visit ? visit : null;
    }
  }

  static Callers callersOf(HttpServletRequest request) {
    Visit visit = Visit.of(request);
    return visit == null ? Callers.BY_PRINCIPAL : visit.gateway.modes.callers;
  }

  static String token(HttpServletRequest request, String target) {
    String path = HeaderValues.before('?', target);
    String context = request.getContextPath();
    String inner = path.startsWith(context + "/") ? path.substring(context.length()) : path;
    for (Visit visit = Visit.of(request); visit != null; visit = visit.earlier) {
      for (String candidate : List.of(path, inner)) {
        String form = visit.gateway.routes.formAt(PathPatterns.segments(candidate));
        if (form != null) {
          return visit.gateway.modes.issueToken(request, form);
        }
      }
    }
    throw new IllegalArgumentException(
        "No RepeatGuardFilter that this request has passed takes form tokens on that path. Add the"
            + " form's target to formTokenPaths, and map the filter to the form's page too.");
  }

  /** Sets the header that carries the next token, also after a reset has removed it. */
  static void offerToken(ServletRequest request, HttpServletResponse response) {
    if (request.getAttribute(NEXT_TOKEN) instanceof String token) {
      response.setHeader(Modes.TOKEN_HEADER, token);
    }
  }

  void filter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType type = request.getDispatcherType();
    if (type == DispatcherType.ERROR) {
      offerToken(request, response);
    }
    Exchange exchange = Exchange.of(request);
    // A filter in front may forward a request before this one has seen it.
    boolean first =
        visit(request) && (type == DispatcherType.REQUEST || type == DispatcherType.FORWARD);
    if (exchange != null) {
      exchange.redispatch(request, response, chain);
    } else if (first) {
      admit(request, response, chain);
    } else {
      chain.doFilter(request, response);
    }
  }

  private boolean visit(HttpServletRequest request) {
    Visit latest = Visit.of(request);
    for (Visit visit = latest; visit != null; visit = visit.earlier) {
      if (visit.gateway.equals(this)) {
        return false;
      }
    }
    request.setAttribute(VISITS, new Visit(this, latest));
    return true;
  }

  private void admit(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    List<String> path = Routes.pathOf(request);
    String form = routes.formAt(path);
    boolean guarded =
        routes.methods().contains(request.getMethod()) && (form != null || routes.covers(path));
    if (form != null && !issueNextToken(request, response, form) && guarded) {
      refuse(Refusal.STORE_FAILURE, request, response);
    } else if (guarded) {
      try {
        guard(request, response, chain, path, form);
      } catch (RefusedException | ServletException e) {
        // The handler meets an oversized form when it asks for a field, and frameworks wrap that.
        Throwable cause = e instanceof ServletException ? e.getCause() : e;
        if (!(cause instanceof RefusedException refused) || response.isCommitted()) {
          throw e;
        }
        refuse(refused.refusal, request, response);
      }
    } else {
      chain.doFilter(request, response);
    }
  }

  /** Returns false if the store is down. A CORS preflight has no cookies, so it gets no token. */
  private boolean issueNextToken(
      HttpServletRequest request, HttpServletResponse response, String form) {
    try {
      if (!request.getMethod().equals("OPTIONS")) {
        request.setAttribute(NEXT_TOKEN, modes.issueToken(request, form));
        offerToken(request, response);
      }
      return true;
    } catch (StoreException e) {
      logFailure(e);
      return false;
    }
  }

  private void guard(
      HttpServletRequest request,
      HttpServletResponse response,
      FilterChain chain,
      List<String> path,
      @Nullable String form)
      throws IOException, ServletException {
    String key = form == null ? IdempotencyKey.of(request) : null;
    if (form == null && key == null) {
      if (routes.keyPaths().match(path)) {
        throw new RefusedException(Refusal.MISSING_KEY);
      } else if (routes.skipDigest().test(request)) {
        chain.doFilter(request, response);
        return;
      }
    }
    Payload payload = Payload.read(request, limits);
    Exchange exchange = null;
    try {
      Modes.Answer answer = ask(request, payload, key, form);
      if (answer.attempt() instanceof Claim<StoredResponse> claim) {
        exchange = new Exchange(rules, claim, answer.replays(), payload, request, response);
        exchange.run(chain);
      } else if (answer.attempt() instanceof Outcome.Replayed<StoredResponse> first) {
        first.value().replay(response);
      } else {
        refuse(Refusal.of((Outcome.Repeat<?>) answer.attempt()), request, response);
      }
    } finally {
      if (exchange == null) {
        payload.close();
      }
    }
  }

  private Modes.Answer ask(
      HttpServletRequest request, Payload payload, @Nullable String key, @Nullable String form)
      throws IOException {
    // The application's caller function may read fields, and sees them as the handler would.
    HttpServletRequest readable = new BufferedRequest(request, payload, null);
    try {
      if (form != null) {
        return modes.byToken(readable, payload, form);
      }
      return key != null ? modes.byKey(readable, payload, key) : modes.byDigest(readable, payload);
    } catch (InvalidTokenException e) {
      throw new RefusedException(Refusal.INVALID_TOKEN);
    } catch (StoreException e) {
      logFailure(e);
      throw new RefusedException(Refusal.STORE_FAILURE);
    }
  }

  private void refuse(Refusal refusal, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Exchange exchange = Exchange.of(request);
    if (exchange != null && exchange.response.hasOutput()) {
      response.reset();
      offerToken(request, response);
    }
    refusal.prepare(response);
    refusals.refuse(refusal, request, response);
  }

  private static void logFailure(StoreException e) {
    Log.LOGGER.log(
        Level.WARNING, "The store failed, so guarded requests get 503: {0}", e.getMessage());
  }
}
