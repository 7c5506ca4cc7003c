package io.github.repeatguard.http.internal.refusal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.InvalidTokenException;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.http.Problem;
import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.spi.StoreException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One refusal as it goes on the wire.
 *
 * @param reference names the key, for a refusal that is about one
 */
public record ProblemReport(Problem problem, @Nullable String reference) {
  public static final String CONTENT_TYPE = "application/problem+json";

  public static ProblemReport of(Outcome.Repeat<?> repeat) {
    return new ProblemReport(Problem.of(repeat), repeat.reference().orElse(null));
  }

  /** Returns the refusal that an exception stands for, or null if it is not the guard's. */
  public static @Nullable ProblemReport of(@Nullable Throwable thrown) {
    Throwable failure = unwrapped(thrown);
    if (failure instanceof RepeatException repeat) {
      return of(repeat.outcome());
    } else if (failure instanceof RefusedException refused) {
      return new ProblemReport(refused.problem, null);
    } else if (failure instanceof InvalidTokenException) {
      return new ProblemReport(Problem.INVALID_TOKEN, null);
    }
    return failure instanceof StoreException
        ? new ProblemReport(Problem.STORE_FAILURE, null)
        : null;
  }

  /** Returns the exception that a future's wrappers carry. */
  public static @Nullable Throwable unwrapped(@Nullable Throwable thrown) {
    Throwable failure = thrown;
    while ((failure instanceof CompletionException || failure instanceof ExecutionException)
        && failure.getCause() != null) {
      failure = failure.getCause();
    }
    return failure;
  }

  /** Logs a refusal that is about no key. The guard logs those that are. */
  public void log() {
    if (reference == null) {
      Log.debug(() -> "Refused a request with " + problem.status() + ": " + problem.title());
    }
  }

  /** Gives the headers that the refusal has whoever writes its body. */
  public void forEachHeader(BiConsumer<String, String> header) {
    if (problem == Problem.IN_PROGRESS || problem == Problem.STORE_FAILURE) {
      header.accept("Retry-After", "1");
    }
    if (reference != null) {
      header.accept(Problem.REFERENCE_HEADER, reference);
    }
  }

  /** Returns the body. Neither the texts nor a reference hold anything that JSON must escape. */
  public byte[] json() {
    return "{\"type\":\"%s\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"%s}"
        .formatted(
            problem.type(),
            problem.title(),
            problem.status(),
            problem.detail(),
            reference == null ? "" : ",\"reference\":\"" + reference + "\"")
        .getBytes(UTF_8);
  }
}
