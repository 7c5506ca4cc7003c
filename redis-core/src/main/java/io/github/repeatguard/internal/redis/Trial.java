package io.github.repeatguard.internal.redis;

import io.github.repeatguard.internal.redis.Request.Verb;
import io.github.repeatguard.spi.Command;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a server did when it was sent each command that a claim may need, in a form that changes
 * nothing. Without it, an acquire could work where its success can never be recorded.
 *
 * @param denied a command that the server will not run, with its error, or null
 * @param waitDenied the error that {@code WAIT} met, or null
 * @param holdsAllKeys whether all keys are known to be on this one server, and not spread by a
 *     proxy
 * @param conclusive false if the server could not answer for now, or no key was at hand
 */
record Trial(
    @Nullable String denied,
    @Nullable String waitDenied,
    boolean holdsAllKeys,
    boolean conclusive) {
  static final Trial NONE = new Trial(null, null, false, false);

  /** With so many random keys, a proxy over two servers passes for one server once in a million. */
  private static final int SAMPLE_KEYS = 20;

  private static final String WHO_ANSWERS = "return redis.call('INFO', 'server')";

  /** Errors that a server gives only for a command that it knows and that the user may run. */
  private static final Pattern HARMLESS = Pattern.compile("OOM|NOSCRIPT");

  /** Errors about the server's present state or about the key, which say nothing of the command. */
  private static final Pattern INCONCLUSIVE =
      Pattern.compile(
          "MOVED|ASK|TRYAGAIN|LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|READONLY|MISCONF|NOREPLICAS|NOPERM.* to access");

  /**
   * Runs a trial.
   *
   * @param key a key that this server serves, or "" at start-up. A user's rights may end at a
   *     namespace, so without a key only {@code WAIT} and scripts as such are tried.
   */
  static Trial run(Wire wire, Info info, String key, boolean waits) throws IOException {
    List<Request> requests = new ArrayList<>();
    if (!key.isEmpty()) {
      // No entry has braces in its key. They give this one the cluster slot of the real key.
      String spare = key + "{" + key + "}";
      requests.add(Request.of(Verb.GETEX, spare));
      requests.add(Request.of(Verb.SET, spare, "", "XX"));
      requests.add(Request.of(Verb.DEL, spare));
      addScripts(requests, List.of(new Call(Command.release(spare, "0"))));
    } else if (info.claimsToBeStandalone()) {
      addScripts(requests, List.of());
    }
    int commands = requests.size();
    if (waits) {
      requests.add(Request.of(Verb.WAIT, "0", "1"));
    }
    int samplesAt = requests.size();
    for (int i = 0; i < SAMPLE_KEYS && !key.isEmpty() && info.claimsToBeStandalone(); i++) {
      requests.add(Request.of(Verb.EVAL, WHO_ANSWERS, "1", key + UUID.randomUUID()));
    }
    if (requests.isEmpty()) {
      return NONE;
    }

    List<@Nullable Object> replies = wire.send(requests);
    String denied = null;
    String waitDenied = null;
    boolean conclusive = !key.isEmpty();
    for (int i = 0; i < samplesAt; i++) {
      if (!(replies.get(i) instanceof Wire.ErrorReply error)
          || HARMLESS.matcher(error.text()).lookingAt()) {
        continue;
      }
      if (INCONCLUSIVE.matcher(error.text()).lookingAt()) {
        conclusive = false;
      } else if (i == commands) {
        waitDenied = error.text();
      } else if (denied == null && (!key.isEmpty() || error.isLasting())) {
        denied = requests.get(i).verb() + " (" + error.text() + ")";
      }
    }
    return new Trial(
        denied,
        waitDenied,
        allCameFrom(info, replies.subList(samplesAt, replies.size())),
        conclusive);
  }

  private static void addScripts(List<Request> requests, List<Call> calls) {
    requests.add(Encoding.script(calls, /* withSource= */ true));
    requests.add(Encoding.script(calls, /* withSource= */ false));
  }

  private static boolean allCameFrom(Info server, List<@Nullable Object> samples) {
    String id = server.field("run_id");
    return !id.isEmpty()
        && !samples.isEmpty()
        && samples.stream()
            .allMatch(
                sample -> new Info(Collections.singletonList(sample)).field("run_id").equals(id));
  }
}
