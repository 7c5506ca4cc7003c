package io.github.repeatguard.tck;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.StoreException;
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
    private static final Entry NONE = new Entry("", new byte[0]);

    /** Returns an acquire with a new entry. */
    static Request acquire(String key, Duration ttl) {
      return new Request(Kind.ACQUIRE, key, "", Trial.entry(), ttl);
    }

    /** Returns a replace with a new entry. */
    static Request replace(String key, String token, Duration ttl) {
      return new Request(Kind.REPLACE, key, token, Trial.entry(), ttl);
    }

    static Request release(String key, String token) {
      return new Request(Kind.RELEASE, key, token, NONE, Duration.ZERO);
    }

    static Request read(String key) {
      return new Request(Kind.READ, key, "", NONE, Duration.ZERO);
    }

    static Request of(Command command) {
      String key = command.key();
      Duration ttl = Duration.ofMillis(command.ttlMillis());
      return switch (command.kind()) {
        case ACQUIRE -> new Request(Kind.ACQUIRE, key, "", command.entry(), ttl);
        case REPLACE -> new Request(Kind.REPLACE, key, command.token(), command.entry(), ttl);
        case RELEASE -> release(key, command.token());
        case READ -> read(key);
      };
    }

    Request asRead() {
      return read(key);
    }

    /** Returns the release of the entry that this request writes. */
    Request asRelease() {
      return release(key, entry.token());
    }

    Command toCommand() {
      return switch (kind) {
        case ACQUIRE -> Command.acquire(key, entry, ttl);
        case REPLACE -> Command.replace(key, token, entry, ttl);
        case RELEASE -> Command.release(key, token);
        case READ -> Command.read(key);
      };
    }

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

  /** Returns what {@link #answer} holds for a command that has ended. */
  static Object answerOf(Command command) {
    try {
      return switch (command.kind()) {
        case ACQUIRE, READ -> requireNonNullElse(command.live(), FREE);
        case REPLACE -> command.applied();
        case RELEASE -> {
          var unused = command.applied();
          yield RETURNED;
        }
      };
    } catch (StoreException e) {
      return e;
    }
  }

  /** Ends a command as this call ended. */
  void passOnTo(Command command) {
    if (answer instanceof Throwable failure) {
      command.fail(failure);
    } else if (request.kind() == Kind.ACQUIRE || request.kind() == Kind.READ) {
      command.answerLive(answer instanceof Entry live ? live : null);
    } else {
      command.answerApplied(!answered(false));
    }
  }

  long nanos() {
    return end - start;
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
