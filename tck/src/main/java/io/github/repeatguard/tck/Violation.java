package io.github.repeatguard.tck;

import java.util.function.Supplier;

/** An observation that no delay can explain, so the rule is broken. */
final class Violation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The key whose calls the report lists, or "" for none. */
  final String key;

  Violation(String key, String seen) {
    super(seen);
    this.key = key;
  }

  Violation(String seen) {
    this("", seen);
  }

  /** For a call that threw. The message ends with what it threw. */
  Violation(String seen, Throwable thrown) {
    this(seen + " " + thrown);
    initCause(thrown);
  }

  /** Returns this violation with the circumstances in front of its message. */
  Violation under(String circumstances) {
    Violation placed = new Violation(key, circumstances + ", " + getMessage());
    placed.initCause(this);
    return placed;
  }

  static void unlessEqual(Object expected, Object seen, String done) {
    unless(expected.equals(seen), done + " gave " + seen + ", but must give " + expected);
  }

  static void unlessThrows(Class<? extends RuntimeException> type, Supplier<?> call, String done) {
    Object seen;
    try {
      seen = call.get();
    } catch (RuntimeException e) {
      if (type.isInstance(e)) {
        return;
      }
      throw e;
    }
    throw new Violation(done + " gave " + seen + ", but must throw " + type.getSimpleName());
  }

  static void unless(boolean holds, String seen) {
    if (!holds) {
      throw new Violation(seen);
    }
  }
}
