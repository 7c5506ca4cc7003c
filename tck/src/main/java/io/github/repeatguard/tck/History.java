package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Searches for an order of the calls on one key that respects their real times and that a model of
 * the contract answers in the same way. The key starts free.
 */
final class History {
  private static final int FREE = -1;

  /** The calls that are placed, and the index of the one that wrote the live entry. */
  private record Point(BitSet placed, int writer) {}

  private final List<Call> calls;
  private final Duration expirySlack;
  private final Set<Call> lostReplies;
  private final Set<Point> visited = new HashSet<>();
  private BitSet furthest = new BitSet();

  private History(List<Call> calls, Duration expirySlack, Set<Call> lostReplies) {
    this.calls = calls.stream().sorted(Comparator.comparingLong(Call::start)).toList();
    this.expirySlack = expirySlack;
    this.lostReplies = lostReplies;
  }

  /**
   * Returns the calls around the point at which every order fails, or none if one fits.
   *
   * @param lostReplies the calls whose replies a case had the proxy drop
   */
  static List<Call> unexplained(List<Call> calls, Duration expirySlack, Set<Call> lostReplies) {
    History history = new History(calls, expirySlack, lostReplies);
    if (history.completes(new Point(new BitSet(), FREE))) {
      return List.of();
    }
    List<Integer> stuck = history.candidates(history.furthest);
    return history.calls.subList(Math.max(0, stuck.get(0) - 8), stuck.get(stuck.size() - 1) + 1);
  }

  private boolean completes(Point point) {
    if (point.placed.cardinality() == calls.size()) {
      return true;
    }
    if (!visited.add(point)) {
      return false;
    }
    if (point.placed.cardinality() > furthest.cardinality()) {
      furthest = point.placed;
    }
    List<Point> moves = new ArrayList<>();
    for (int index : candidates(point.placed)) {
      Call call = calls.get(index);
      BitSet placed = (BitSet) point.placed.clone();
      placed.set(index);
      for (int found : mayFind(point.writer, call)) {
        if (mayMissItsWrite(call) && mayWrite(found, call)) {
          moves.add(new Point(point.placed, index));
        }
        Integer after = apply(found, index);
        if (after != null && after == point.writer && changesNothing(call)) {
          // No order gains by putting this call off, and not branching keeps the search small.
          return completes(new Point(placed, after));
        } else if (after != null) {
          moves.add(new Point(placed, after));
        }
      }
    }
    for (Point move : moves) {
      if (completes(move)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the calls that began before any of the remaining ones had returned. */
  private List<Integer> candidates(BitSet placed) {
    List<Integer> next = new ArrayList<>();
    long firstEnd = Long.MAX_VALUE;
    for (int i = placed.nextClearBit(0);
        i < calls.size() && calls.get(i).start() <= firstEnd;
        i = placed.nextClearBit(i + 1)) {
      next.add(i);
      firstEnd = Math.min(firstEnd, calls.get(i).end());
    }
    return next;
  }

  /** Around its expiry an entry may be found or not, but once it is not, it stays gone. */
  private List<Integer> mayFind(int writer, Call call) {
    if (writer == FREE) {
      return List.of(FREE);
    }
    Call write = calls.get(writer);
    Duration ttl = write.request().ttl();
    if (call.end() < Lifetime.liveUntil(write.start(), ttl)) {
      return List.of(writer);
    }
    boolean gone = call.start() > Lifetime.goneBy(write.end(), ttl.plus(expirySlack));
    return gone ? List.of(FREE) : List.of(writer, FREE);
  }

  /** Returns the writer after a call, or null if the model gives that call another answer. */
  private @Nullable Integer apply(int writer, int index) {
    Call call = calls.get(index);
    Entry live = writer == FREE ? null : calls.get(writer).request().entry();
    boolean owns = live != null && live.token().equals(call.request().token());
    return switch (call.request().kind()) {
      case ACQUIRE ->
          live == null ? onlyIf(call.won(), index) : onlyIf(call.answered(live), writer);
      case REPLACE -> {
        boolean resent = live != null && live.token().equals(call.request().entry().token());
        yield owns ? onlyIf(call.won(), index) : onlyIf(call.answered(resent), writer);
      }
      case RELEASE -> owns ? FREE : writer;
      case READ -> onlyIf(call.answered(live == null ? Call.FREE : live), writer);
    };
  }

  /**
   * A provider cannot know of its write if the entry expired before it was read back, or was
   * replaced before a lost reply made it ask again. So such a call may write at one point, and get
   * its answer at a later one. That excuses no other call.
   */
  private boolean mayMissItsWrite(Call call) {
    Kind kind = call.request().kind();
    return (kind == Kind.ACQUIRE || kind == Kind.REPLACE)
        && (lostReplies.contains(call)
            || call.end() >= Lifetime.liveUntil(call.start(), call.request().ttl()));
  }

  private boolean mayWrite(int writer, Call call) {
    return writer == FREE
        ? call.request().kind() == Kind.ACQUIRE
        : calls.get(writer).request().entry().token().equals(call.request().token());
  }

  private boolean changesNothing(Call call) {
    return call.request().kind() != Kind.RELEASE && !call.won() && !mayMissItsWrite(call);
  }

  private static @Nullable Integer onlyIf(boolean fits, int writer) {
    return fits ? writer : null;
  }
}
