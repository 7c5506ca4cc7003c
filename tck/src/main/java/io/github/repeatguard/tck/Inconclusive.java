package io.github.repeatguard.tck;

/** An observation that a busy machine can explain, so the case is tried again. */
final class Inconclusive extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Whether the rule counts as broken if this keeps happening. */
  final boolean suspect;

  private Inconclusive(String seen, boolean suspect) {
    super(seen);
    this.suspect = suspect;
  }

  /** The moment that mattered went by unobserved. */
  static Inconclusive missed(String seen) {
    return new Inconclusive(seen, false);
  }

  /** The provider looks wrong, unless it was starved of processor time. */
  static Inconclusive suspect(String seen) {
    return new Inconclusive(seen, true);
  }
}
