package io.github.repeatguard.internal.event;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;

/** The guard's log. */
public final class Log {
  private static final System.Logger LOGGER = System.getLogger("io.github.repeatguard");

  private Log() {}

  public static void debug(Supplier<String> message) {
    LOGGER.log(Level.DEBUG, message);
  }

  public static void debug(String message, Throwable cause) {
    LOGGER.log(Level.DEBUG, message, cause);
  }

  public static void info(String message) {
    LOGGER.log(Level.INFO, message);
  }

  public static void warn(String message) {
    LOGGER.log(Level.WARNING, message);
  }

  public static void warn(String message, Throwable cause) {
    LOGGER.log(Level.WARNING, message, cause);
  }

  /** Runs a user's callback, whose failure must harm nothing. */
  public static void shielded(String what, Runnable callback) {
    try {
      callback.run();
    } catch (Throwable e) {
      warn(what + " threw", e);
    }
  }
}
