package io.github.repeatguard.servlet.internal.admission;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.refusal.ProblemReport;
import io.github.repeatguard.http.internal.response.StoredResponse;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.channels.Channels;

/** Writes the answers that the filter gives in a handler's place. */
public final class Answers {
  /** Writes the body of a refusal. */
  public interface RefusalWriter {
    void write(Problem problem, HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException;
  }

  private Answers() {}

  /** Sets a refusal's status and headers. */
  public static void prepare(ProblemReport report, HttpServletResponse response) {
    response.setStatus(report.problem().status());
    report.forEachHeader(response::setHeader);
  }

  static void replay(StoredResponse stored, HttpServletResponse response) throws IOException {
    StoredResponse.Head head = stored.head();
    response.setStatus(head.status());
    head.headers()
        .forEach(
            (name, values) -> {
              response.setHeader(name, values.get(0));
              values.subList(1, values.size()).forEach(value -> response.addHeader(name, value));
            });
    response.setHeader(StoredResponse.REPLAYED_HEADER, "true");
    if (!head.contentType().isEmpty()) {
      response.setContentType(head.contentType());
    }
    if (!head.redirect().isEmpty()) {
      response.sendRedirect(head.redirect());
    } else if (stored.body().hasRemaining()) {
      response.setContentLength(stored.body().remaining());
      Channels.newChannel(response.getOutputStream()).write(stored.body().duplicate());
    }
  }
}
