package io.github.repeatguard;

import io.github.repeatguard.internal.run.Run;
import org.jspecify.annotations.Nullable;

/**
 * One-time tokens for forms: at most one submission of each succeeds, ever, across JVMs. A user may
 * hold many. Tokens are unguessable, and the store holds only their digests.
 *
 * <p>A failed action makes its token usable again. A crash in the action does not: the token is
 * burnt rather than risk a second run. Tokens never run unguarded, whatever the policy says.
 *
 * <p>Every method that takes a token throws {@link InvalidTokenException} if it is null, unknown,
 * expired, or another user's or form's.
 */
public interface FormTokens {
  /**
   * Stores and returns a fresh token of 32 characters that are safe in HTML, headers and URLs.
   *
   * @throws IllegalArgumentException if the user or the form is blank
   */
  String issue(String user, String form);

  /** Like {@link RepeatGuard#tryRun(Key, Action)}, for one submission of a token. */
  <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      String user, String form, @Nullable String token, Action<T, X> action) throws X;

  /** Like {@link RepeatGuard#tryRun(Key, VoidAction)}, for one submission of a token. */
  default <X extends Exception> Outcome<Void> tryRun(
      String user, String form, @Nullable String token, VoidAction<X> action) throws X {
    return tryRun(user, form, token, Run.returningNull(action));
  }

  /**
   * Like {@link RepeatGuard#tryRun(Key, Codec, Action)}, for one submission of a token.
   *
   * @param fingerprint the submitted content; a repeat with other content is a mismatch
   */
  <T extends @Nullable Object, X extends Exception> Outcome<T> tryRun(
      String user,
      String form,
      @Nullable String token,
      Codec<T> replay,
      Object fingerprint,
      Action<T, X> action)
      throws X;

  /** Like {@link RepeatGuard#tryAcquire(Key)}, for one submission of a token. */
  Attempt<Void> tryAcquire(String user, String form, @Nullable String token);

  /**
   * Like {@link RepeatGuard#tryAcquire(Key, Codec)}, for one submission of a token.
   *
   * @param fingerprint the submitted content; a repeat with other content is a mismatch
   */
  <T extends @Nullable Object> Attempt<T> tryAcquire(
      String user, String form, @Nullable String token, Codec<T> replay, Object fingerprint);
}
