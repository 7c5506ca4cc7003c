package io.github.repeatguard.examples;

import io.github.repeatguard.FormTokens;
import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatGuard;
import java.time.Duration;
import java.util.function.Consumer;

/** A form with a one-time token. */
final class CommentForm {
  private final FormTokens tokens;
  private final Consumer<String> comments;

  CommentForm(RepeatGuard guard, Consumer<String> comments) {
    this.tokens = guard.formTokens(Duration.ofHours(2));
    this.comments = comments;
  }

  String render(String user) {
    return "<input type=hidden name=token value=" + tokens.issue(user, "comment") + ">";
  }

  String submit(String user, String token, String text) {
    try {
      Outcome<Void> outcome = tokens.tryRun(user, "comment", token, () -> comments.accept(text));
      return outcome.isDone() ? "Thank you" : "One moment";
    } catch (InvalidTokenException e) {
      return "This form has expired; please send it again";
    }
  }
}
