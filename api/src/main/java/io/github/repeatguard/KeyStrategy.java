package io.github.repeatguard;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.key.Content;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Says which requests are the same. */
@FunctionalInterface
public interface KeyStrategy<R> {
  /** Returns the request's key, which must be the same in every JVM. */
  Key keyOf(R request);

  /**
   * Keys a request by its content, less the named top-level fields (or entries, of a map). A name
   * that the request's class lacks is refused, since a misspelt one would let repeats through.
   */
  static <R> KeyStrategy<R> content(String operation, String... ignoredFields) {
    Key.checkOperation(operation);
    Set<String> ignored = Set.copyOf(List.of(ignoredFields));
    return request ->
        Key.of(
            operation,
            ignored.isEmpty() || request == null ? request : new Content.Without(request, ignored));
  }

  /** Keys a request by an id that its sender made unique. The whole request is the fingerprint. */
  static <R> KeyStrategy<R> id(String operation, Function<? super R, ?> id) {
    Key.checkOperation(operation);
    requireNonNull(id, "id");
    return request -> Key.id(operation, id.apply(request)).withFingerprint(request);
  }

  /** Returns a strategy whose keys are one user's or tenant's. */
  default <S extends R> KeyStrategy<S> scopedBy(Function<? super S, ?> caller) {
    requireNonNull(caller, "caller");
    return request -> keyOf(request).scopedBy(caller.apply(request));
  }
}
