package io.github.repeatguard.internal.key;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps one class apart from its namesakes: other classes with its simple name and its fields'
 * names. The stored format encodes them all alike, so the first that this JVM meets in a place of
 * an operation's keys owns that place, and the others are refused there.
 */
final class Namesakes {
  /** Bounds the memory of a program that puts data into the names of its operations. */
  private static final int MAX_PLACES = 100_000;

  /** Later parts share one place, so that one long list cannot use up all the places. */
  static final int MAX_PARTS = 256;

  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  /** The name of the class that owns each combination of place and shape. */
  private static final Map<Long, String> OWNERS = new ConcurrentHashMap<>();

  /** Where a walk is, as a hash of the operation, the part of the key and the nearest field. */
  static final class Place {
    private final String operation;
    private long signature;
    private int levelsOfParts = 1;
    private long part;

    /** Set by the writer of the object that has the field, and 0 outside any object. */
    long field;

    Place(String operation) {
      this.operation = operation;
    }

    /** Gives each overload of a method, and each of its arguments, places of its own. */
    void enterMethod(String signature) {
      this.signature = signature.hashCode();
      levelsOfParts = 2;
    }

    /** Returns whether a list at this depth holds the key's parts or a method's arguments. */
    boolean hasPartsAt(int level) {
      return level <= levelsOfParts;
    }

    /** Moves on to the next part or argument. */
    void enterPart(int step) {
      part += step;
    }
  }

  private final String className;
  private final long shape;

  /** Places that this class is known to own. A lost update only costs another look-up. */
  private final long[] owned = new long[16];

  Namesakes(Class<?> type, long shape) {
    this.className = type.getName();
    this.shape = shape;
  }

  void check(Place at) {
    if (at.operation.isEmpty()) {
      return;
    }
    long place = ((at.operation.hashCode() * SPREAD + at.signature) * SPREAD + at.part) * SPREAD;
    place = ((place + at.field) * SPREAD + shape) * SPREAD;
    int index = (int) (place >>> 60);
    if (owned[index] != place) {
      String owner =
          OWNERS.size() < MAX_PLACES ? OWNERS.putIfAbsent(place, className) : OWNERS.get(place);
      if (owner != null && !owner.equals(className)) {
        throw new UnusableContentException(
            String.format(
                "(%s) would give the same keys as %s, which has the same simple name and fields;"
                    + " give each an operation of its own, or rename one",
                className, owner));
      }
      owned[index] = place;
    }
  }
}
