package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/**
 * A finished call of a provider. It took effect somewhere between {@code start} and {@code end}.
 *
 * @param answer an entry, a boolean, {@link #FREE}, {@link #RETURNED} or what was thrown
 */
record Call(String client, Request request, long start, long end, Object answer) {
  static final Object FREE = "no entry";
  static final Object RETURNED = "returned";

  /** The arguments of a call. Those that its kind does not take are empty. */
  record Request(Kind kind, String key, String token, Entry entry, Duration ttl) {
    @Override
    public String toString() {
      String writes = show(entry) + ", " + ttl.toMillis() + " ms";
      String arguments =
          switch (kind) {
            case ACQUIRE -> writes;
            case REPLACE -> token + ", " + writes;
            case RELEASE -> token;
            case READ -> "";
          };
      return kind.name().toLowerCase(Locale.ROOT) + "(" + arguments + ")";
    }
  }

  boolean threw() {
    return answer instanceof Throwable;
  }

  boolean answered(Object expected) {
    return Objects.equals(expected, answer);
  }

  /** Returns whether this acquire or replace stored its entry. */
  boolean won() {
    return answered(winningAnswer());
  }

  Call expect(Object expected) {
    if (!answered(expected)) {
      throw violation("but must give " + show(expected));
    }
    return this;
  }

  Call expectWin() {
    return expect(winningAnswer());
  }

  Violation violation(String but) {
    return new Violation(request.key(), this + ", " + but);
  }

  @Override
  public String toString() {
    return request + " by " + client + " gave " + show(answer);
  }

  private Object winningAnswer() {
    return request.kind() == Kind.ACQUIRE ? request.entry() : true;
  }

  private static String show(Object answer) {
    return answer instanceof Entry entry
        ? "[%s: %s bytes #%08x]"
            .formatted(entry.token(), entry.value().length, Arrays.hashCode(entry.value()))
        : answer.toString();
  }
}
