package io.github.repeatguard;

import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call was a repeat, and has no result to return. */
public final class RepeatException extends RuntimeException {
  private static final long serialVersionUID = 2L;

  private enum Kind {
    IN_PROGRESS("The same request is running now, and may still fail", Outcome.InProgress::new),
    ALREADY_DONE("The same request has already been done", Outcome.AlreadyDone::new),
    MISMATCH("This key was already used for a request with other content", Outcome.Mismatch::new),
    IN_DOUBT(
        "The same request failed or vanished earlier, and some of its work may have stayed",
        Outcome.InDoubt::new);

    final String text;

    @SuppressWarnings("ImmutableEnumChecker") // a constructor has no state
    final Function<@Nullable Key, Outcome.Repeat<?>> outcome;

    Kind(String text, Function<@Nullable Key, Outcome.Repeat<?>> outcome) {
      this.text = text;
      this.outcome = outcome;
    }

    static Kind of(Outcome.Repeat<?> outcome) {
      return Stream.of(values())
          .filter(kind -> kind.outcome.apply(null).equals(outcome))
          .findAny()
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "A replay has a result, so it is no cause to throw"));
    }
  }

  private final Kind kind;
  private final @Nullable String reference;

  /**
   * Creates an exception for a repeat with no result.
   *
   * @throws IllegalArgumentException for {@link Outcome.Replayed}, which has one
   */
  public RepeatException(Outcome.Repeat<?> outcome) {
    this(Kind.of(outcome), outcome.reference().orElse(null));
  }

  private RepeatException(Kind kind, @Nullable String reference) {
    super(reference == null ? kind.text : kind.text + " (key " + reference + ")");
    this.kind = kind;
    this.reference = reference;
  }

  /** Returns the repeat, which is never {@link Outcome.Replayed}. */
  public Outcome.Repeat<?> outcome() {
    return kind.outcome.apply(reference == null ? null : Key.parse(reference));
  }

  /** Returns the {@linkplain Key#reference reference} of the key that the guard refused. */
  public Optional<String> reference() {
    return Optional.ofNullable(reference);
  }
}
