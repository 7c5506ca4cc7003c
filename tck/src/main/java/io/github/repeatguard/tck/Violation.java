package io.github.repeatguard.tck;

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

  static void unless(boolean holds, String seen) {
    if (!holds) {
      throw new Violation(seen);
    }
  }
}
