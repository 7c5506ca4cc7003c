package io.github.repeatguard.servlet.internal.admission;

import io.github.repeatguard.Attempt;
import io.github.repeatguard.FormTokens;
import io.github.repeatguard.http.internal.admission.Modes;
import io.github.repeatguard.http.internal.admission.PathPatterns;
import io.github.repeatguard.http.internal.request.Sender;
import io.github.repeatguard.http.internal.response.StoredResponse;
import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.servlet.internal.body.RequestBody;
import io.github.repeatguard.servlet.internal.exchange.NextToken;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Issues form tokens, and takes them back with a submission. */
public record TokenMode(
    PathPatterns paths, PathPatterns excluded, FormTokens tokens, Senders senders) {

  /** Returns the form that a path's tokens belong to, or null if it takes none. */
  @Nullable String formAt(List<String> path) {
    return paths.match(path) && !excluded.match(path) ? "/" + String.join("/", path) : null;
  }

  String issue(HttpServletRequest request, String form) {
    return tokens.issue(senders.withSession(request).caller().id(), form);
  }

  Attempt<StoredResponse> take(HttpServletRequest request, RequestBody body, String form)
      throws IOException {
    String token = request.getHeader(NextToken.HEADER);
    if (token == null || token.isBlank()) {
      token = body.token();
    }
    Sender sender = senders.withSession(request);
    Caller caller = sender.caller();
    Object[] fingerprint = sender.tokenFingerprint(Modes.content(sender.head(), body.content()));
    return tokens.tryAcquire(caller.id(), form, token, Modes.codecFor(caller), fingerprint);
  }
}
