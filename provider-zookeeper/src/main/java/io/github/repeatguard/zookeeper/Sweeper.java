package io.github.repeatguard.zookeeper;

import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.SweepPace;
import io.github.repeatguard.zookeeper.Session.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult.GetChildrenResult;
import org.apache.zookeeper.OpResult.GetDataResult;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Deletes expired records. It reads only the notes whose due time has come, and no value.
 *
 * <p>Whoever sweeps keeps writing the sweep node. A client takes the turn when it has seen that
 * node unchanged for 10 seconds, so the death of a sweeper needs no session to time out. One thread
 * at a time may use an instance.
 */
final class Sweeper {
  static final Duration POLL = Duration.ofSeconds(2);
  private static final Duration PAUSE = Duration.ofMillis(9_900);

  /** Deleting this many of the longest paths fits in one request. */
  private static final int KEYS_AT_ONCE = 1000;

  private static final int NOTES_AT_ONCE = 256;

  private final Callable<Session> sessions;
  private final Layout layout;
  private final LongSupplier nanoTime;
  private long seenWrite = -1;
  private long seenSinceNanos;
  private int turn;

  Sweeper(Callable<Session> sessions, Layout layout, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.sessions = sessions;
    this.layout = layout;
  }

  void poll() {
    try {
      Session session = sessions.call();
      GetDataResult node = session.await(session.read(layout.sweep()));
      Stat stat = node == null ? session.touch(layout.sweep()) : node.getStat();
      if (stat.getMzxid() != seenWrite) {
        see(stat);
      } else if (nanoTime.getAsLong() - seenSinceNanos >= PAUSE.toNanos()) {
        sweep();
      }
    } catch (TurnLost e) {
      seenWrite = -1;
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      throw new StoreException(e.toString(), e);
    }
  }

  private void see(Stat stat) {
    seenWrite = stat.getMzxid();
    seenSinceNanos = nanoTime.getAsLong();
    turn = stat.getVersion();
  }

  /** Takes or keeps the turn, and returns the server's time in seconds. */
  private long holdTurn() throws Exception {
    Session session = sessions.call();
    Reply reply =
        session.await(session.multi(List.of(Op.setData(layout.sweep(), Session.EMPTY, turn))));
    if (!reply.okOrRefused().isOk()) {
      throw new TurnLost();
    }
    see(reply.stat(0));
    return reply.stat(0).getMtime() / 1000;
  }

  private void sweep() throws Exception {
    long now = holdTurn();
    SweepPace pace = new SweepPace();
    for (long hour : timesUpTo(now, layout.due())) {
      String hourPath = layout.due() + "/" + hour;
      for (long dueTime : timesUpTo(now, hourPath)) {
        String folder = layout.dueFolder(dueTime);
        Duration overdue = Duration.ofSeconds(now - dueTime + Layout.DUE_STEP_SECONDS);
        for (String page : sessions.call().children(folder)) {
          sweepPage(folder + "/" + page, now, pace, overdue);
        }
        delete(List.of(List.of(Op.delete(folder, -1))));
      }
      // Writers still add due times to the current hour.
      if (hour + Layout.HOUR_SECONDS <= now) {
        delete(List.of(List.of(Op.delete(hourPath, -1))));
      }
    }
  }

  private List<Long> timesUpTo(long now, String folder) throws Exception {
    return sessions.call().children(folder).stream()
        .map(Long::valueOf)
        .filter(time -> time <= now)
        .sorted()
        .toList();
  }

  private void sweepPage(String page, long now, SweepPace pace, Duration overdue) throws Exception {
    for (List<String> names : chunks(sessions.call().children(page), NOTES_AT_ONCE)) {
      List<String> notes = names.stream().map(name -> page + "/" + name).toList();
      for (List<String> keys : chunks(keysIn(notes), KEYS_AT_ONCE)) {
        holdTurn();
        sweepKeys(keys.stream().map(layout::key).toList(), now);
        pace.pause(overdue);
      }
      delete(notes.stream().map(note -> List.of(Op.delete(note, -1))).toList());
    }
    delete(List.of(List.of(Op.delete(page, -1))));
  }

  private List<String> keysIn(List<String> notes) throws Exception {
    Session session = sessions.call();
    Set<String> keys = new LinkedHashSet<>();
    for (Future<@Nullable GetDataResult> reply : notes.stream().map(session::read).toList()) {
      GetDataResult note = session.await(reply);
      if (note != null) {
        keys.addAll(Layout.keysIn(note.getData()));
      }
    }
    return List.copyOf(keys);
  }

  /** A key whose mark has a later due time was written again, and another note lists it. */
  private void sweepKeys(List<String> paths, long now) throws Exception {
    Session session = sessions.call();
    Reply marks = session.await(session.multi(paths.stream().map(Op::getChildren).toList()));
    if (marks.results().isEmpty()) {
      marks.orThrow();
    }
    List<List<Op>> deletions = new ArrayList<>();
    for (int i = 0; i < paths.size(); i++) {
      if (marks.results().get(i) instanceof GetChildrenResult found) {
        // A key that still has a mark cannot be deleted, so a successor is safe.
        List<String> children = found.getChildren();
        Op deleteKey = Op.delete(paths.get(i), -1);
        if (children.isEmpty()) {
          deletions.add(List.of(deleteKey));
        } else if (Layout.dueTimeOf(children.get(0)) <= now) {
          deletions.add(List.of(Op.delete(paths.get(i) + "/" + children.get(0), -1), deleteKey));
        }
      }
    }
    delete(deletions);
  }

  /** Applies each group whose conditions hold. */
  private void delete(List<List<Op>> groups) throws Exception {
    if (groups.isEmpty()) {
      return;
    }
    Session session = sessions.call();
    List<Op> all = groups.stream().flatMap(List::stream).toList();
    if (!session.await(session.multi(all)).okOrRefused().isOk() && groups.size() > 1) {
      for (Future<Reply> reply : groups.stream().map(session::multi).toList()) {
        session.await(reply).okOrRefused();
      }
    }
  }

  private static List<List<String>> chunks(List<String> all, int size) {
    List<List<String>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += size) {
      chunks.add(all.subList(from, Math.min(from + size, all.size())));
    }
    return chunks;
  }

  private static final class TurnLost extends Exception {
    private static final long serialVersionUID = 1L;
  }
}
