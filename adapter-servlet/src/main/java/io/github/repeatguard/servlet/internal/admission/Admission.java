package io.github.repeatguard.servlet.internal.admission;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.Claim;
import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.admission.Modes;
import io.github.repeatguard.http.internal.admission.PathPatterns;
import io.github.repeatguard.http.internal.admission.Rules;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import io.github.repeatguard.http.internal.request.HeaderValues;
import io.github.repeatguard.http.internal.request.RequestHead;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.http.internal.response.RequestClaim;
import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.servlet.internal.body.RequestBody;
import io.github.repeatguard.servlet.internal.exchange.Exchange;
import io.github.repeatguard.servlet.internal.exchange.NextToken;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Decides for each dispatch whether it passes, runs under a claim, is replayed or is refused. */
public record Admission(
    Rules<HttpServletRequest> rules,
    Senders senders,
    TokenMode tokens,
    long maxFormSize,
    BiPredicate<HttpServletRequest, HttpServletResponse> succeeded,
    Answers.RefusalWriter refusals) {
  private static final String VISITS = Admission.class.getName();

  /** The filters that a request has passed, the latest first. */
  private record Visit(Admission filter, @Nullable Visit earlier) {
    static @Nullable Visit of(ServletRequest request) {
      return request.getAttribute(VISITS) instanceof Visit visit ? visit : null;
    }
  }

  /** Asks the guard, in one of the three modes. */
  private interface StoreCall {
    Attempt<StoredResponse> attempt() throws IOException;
  }

  /** Returns how the last filter that a request has passed tells who sent it. */
  public static Senders sendersOf(HttpServletRequest request) {
    Visit visit = Visit.of(request);
    return visit == null ? Senders.DEFAULT : visit.filter.senders;
  }

  /** Issues a token for a form that posts to {@code target}. */
  public static String token(HttpServletRequest request, String target) {
    String path = HeaderValues.before('?', target);
    String context = request.getContextPath();
    String inner = path.startsWith(context + "/") ? path.substring(context.length()) : path;
    for (Visit visit = Visit.of(request); visit != null; visit = visit.earlier) {
      for (String candidate : List.of(path, inner)) {
        String form = visit.filter.tokens.formAt(PathPatterns.segments(candidate));
        if (form != null) {
          return visit.filter.tokens.issue(request, form);
        }
      }
    }
    throw new IllegalArgumentException(
        "No RepeatGuardFilter that this request has passed takes form tokens on that path. Add the"
            + " form's target to formTokenPaths, and map the filter to the form's page too.");
  }

  public void filter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType type = request.getDispatcherType();
    if (type == DispatcherType.ERROR) {
      NextToken.offer(request, response);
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

  /** Notes that the request has passed this filter, and returns whether that is the first time. */
  private boolean visit(HttpServletRequest request) {
    Visit latest = Visit.of(request);
    for (Visit visit = latest; visit != null; visit = visit.earlier) {
      if (visit.filter.equals(this)) {
        return false;
      }
    }
    request.setAttribute(VISITS, new Visit(this, latest));
    return true;
  }

  private void admit(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    // The path as the container maps it, so that no spelling of it slips past a pattern.
    List<String> path =
        PathPatterns.segments(
            request.getServletPath() + requireNonNullElse(request.getPathInfo(), ""));
    String form = tokens.formAt(path);
    boolean guarded =
        form != null
            ? rules.routes().methods().contains(request.getMethod())
            : rules.routes().covers(request.getMethod(), path);
    if (form != null && !issueNextToken(request, response, form) && guarded) {
      refuse(new ProblemReport(Problem.STORE_FAILURE, null), request, response);
    } else if (guarded) {
      try {
        guard(request, response, chain, path, form);
      } catch (RefusedException | ServletException e) {
        ProblemReport refusal = Exchange.refusalIn(e);
        if (refusal == null || response.isCommitted()) {
          throw e;
        }
        refuse(refusal, request, response);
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
        NextToken.set(tokens.issue(request, form), request, response);
      }
      return true;
    } catch (StoreException e) {
      rules.modes().storeFailed(e);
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
    RequestHead head = Senders.headOf(request);
    boolean keyed = form == null && rules.routes().isKeyed(head, path);
    if (form == null && !keyed && rules.skipDigest().test(request)) {
      chain.doFilter(request, response);
      return;
    }
    RequestBody body = RequestBody.read(request, rules.limits(), maxFormSize);
    boolean started = false;
    try {
      // The application's caller function may read fields, and sees them as the handler would.
      HttpServletRequest readable = Exchange.readable(request, body);
      StoreCall call;
      boolean replays = true;
      if (form != null) {
        call = () -> tokens.take(readable, body, form);
      } else {
        Sender sender = senders.of(readable, head, null);
        Modes.Question question =
            keyed
                ? rules.modes().byKey(sender, body.content())
                : rules.modes().byDigest(sender, body.content());
        call = () -> question.guard().tryAcquire(question.key(), question.codec());
        replays = question.replays();
      }
      Exchange.Claimer claimer =
          () -> claimOrAnswer(call, keyed || form != null, request, response);
      Exchange exchange =
          new Exchange(request, response, body, replays, rules.policy().lease(), succeeded);
      if (form == null && entersLate(readable)) {
        started = true;
        exchange.runBeforeEntering(claimer, chain);
      } else {
        RequestClaim claim = claimer.claim();
        if (claim != null) {
          started = true;
          exchange.run(claim, chain);
        }
      }
    } finally {
      // An exchange that has started may go on after this thread, and closes the body itself.
      if (!started) {
        body.close();
      }
    }
  }

  private static boolean entersLate(HttpServletRequest request) {
    return request.getServletContext().getAttribute(LateEntry.ATTRIBUTE) instanceof LateEntry late
        && late.covers(request);
  }

  private @Nullable RequestClaim claimOrAnswer(
      StoreCall call,
      boolean followsTransactions,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException, ServletException {
    Attempt<StoredResponse> attempt;
    try {
      attempt = call.attempt();
    } catch (InvalidTokenException | StoreException e) {
      if (e instanceof StoreException failure) {
        rules.modes().storeFailed(failure);
      }
      refuse(requireNonNull(ProblemReport.of(e)), request, response);
      return null;
    }
    if (attempt instanceof Claim<StoredResponse> claim) {
      return new RequestClaim(claim, rules.policy(), followsTransactions);
    } else if (attempt instanceof Outcome.Replayed<StoredResponse> first) {
      Answers.replay(first.value(), response);
    } else {
      refuse(ProblemReport.of((Outcome.Repeat<?>) attempt), request, response);
    }
    return null;
  }

  private void refuse(
      ProblemReport report, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Exchange exchange = Exchange.of(request);
    if (exchange != null && exchange.hasOutput()) {
      response.reset();
      NextToken.offer(request, response);
    }
    report.log();
    Answers.prepare(report, response);
    refusals.write(report.problem(), request, response);
  }
}
