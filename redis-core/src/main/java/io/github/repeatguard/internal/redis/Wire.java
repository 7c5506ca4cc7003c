package io.github.repeatguard.internal.redis;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection. This is all that differs between the clients. */
public interface Wire {
  // With the dispatcher's patience, these keep a call to a silent server under 10 seconds.
  int CONNECT_MILLIS = 2_000;
  int REPLY_MILLIS = 4_000;

  /**
   * Sends the requests back to back, once, and returns their replies: each a {@code byte[]}, {@code
   * Long}, {@code List}, {@link ErrorReply} or null.
   */
  List<@Nullable Object> send(List<Request> requests) throws IOException;

  /** Closes the connection at once, from any thread. */
  void discard();

  /** An error line from the server. */
  record ErrorReply(String text) {
    private static final Pattern LASTING =
        Pattern.compile(
            "(?i)NOAUTH|NOPERM|(ERR )?(unknown|unsupported)|.*(not supported|disabled)");

    /** Returns whether the server, or a proxy, lacks the command or denies it to this user. */
    boolean isLasting() {
      return LASTING.matcher(text).lookingAt();
    }
  }

  /**
   * The connection was closed, so its requests can be sent again. After a time-out they cannot: the
   * first sending might still arrive, behind the caller's next call.
   */
  final class ClosedException extends IOException {
    private static final long serialVersionUID = 1L;

    public ClosedException(Throwable cause) {
      super("the connection was closed: " + cause.getMessage(), cause);
    }
  }
}
