package io.github.repeatguard.zookeeper;

import io.github.repeatguard.spi.Step;
import io.github.repeatguard.zookeeper.Layout.Version;
import io.github.repeatguard.zookeeper.Session.Reply;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.jspecify.annotations.Nullable;

/** Writes on their way as one multi, of which all apply or none. */
final class Transaction {
  /**
   * A mark whose due time comes this soon after the new expiry stays, which saves three writes when
   * a lease gives way to a shorter window. With the pause between sweeps, it is under a minute.
   */
  private static final long MAX_SWEEP_DELAY_MILLIS = 36_000;

  /** Listing a folder must fit in one reply. */
  private static final int NOTES_PER_PAGE = 4096;

  private static final String WRITER = Long.toUnsignedString(new SecureRandom().nextLong(), 36);
  private static final AtomicLong COUNT = new AtomicLong();

  /** A step whose operations end just before the index {@code end}. */
  private record Write(Step<Version> step, String mark, int end) {}

  private final Session session;
  private final Layout layout;
  private final long number = COUNT.getAndIncrement();
  private final String unique = WRITER + "-" + number;
  private final List<Op> ops = new ArrayList<>();
  private final List<Write> writes = new ArrayList<>();
  private final Map<Long, List<String>> keysByDueTime = new HashMap<>();
  private final Future<Reply> reply;

  Transaction(Session session, Layout layout, List<Step<Version>> steps) {
    this.session = session;
    this.layout = layout;
    for (Step<Version> step : steps) {
      String mark = add(step);
      writes.add(new Write(step, mark, ops.size()));
    }
    keysByDueTime.forEach(this::addNote);
    reply = session.multi(ops);
  }

  /** Waits for the reply, reports on every step if it applied, and returns whether it did. */
  boolean applied() throws Exception {
    Reply answer = session.await(reply);
    if (!answer.isOk()) {
      int culprit = answer.culprit();
      if (culprit < 0) {
        answer.orThrow();
      }
      if (answer.code() == Code.NONODE && ops.get(culprit).getType() == OpCode.create) {
        session.forgetFolders();
      }
      return false;
    }
    for (Write write : writes) {
      switch (write.step.kind()) {
        case INSERT -> write.step.wrote(new Version(write.mark, 0));
        case UPDATE ->
            write.step.wrote(new Version(write.mark, answer.stat(write.end - 1).getVersion()));
        default -> write.step.deleted();
      }
    }
    return true;
  }

  /**
   * Returns the step that kept the others from applying, or null if a note did. If the cause is
   * anything but a false condition, this also fails that step.
   */
  @Nullable Step<Version> failedStep() throws Exception {
    Reply answer = session.await(reply);
    int culprit = answer.culprit();
    for (Write write : writes) {
      if (culprit < write.end) {
        if (!answer.isRefused()) {
          write.step.fail(KeeperException.create(answer.code(), ops.get(culprit).getPath()));
        }
        return write.step;
      }
    }
    answer.okOrRefused();
    return null;
  }

  /** Returns the mark that the step leaves or deletes. */
  private String add(Step<Version> step) {
    String path = layout.key(step.key());
    if (step.kind() == Step.Kind.INSERT) {
      String mark = newMark(step);
      session.ensureFolder(Layout.parentOf(path));
      ops.add(session.create(path, Layout.encode(step.entry(), step.expiresAt(), mark)));
      ops.add(session.create(path + "/" + mark, Session.EMPTY));
      return mark;
    }
    Version old = step.expected();
    String mark = old.mark();
    if (step.kind() == Step.Kind.DELETE) {
      ops.add(Op.delete(path + "/" + mark, -1));
      ops.add(Op.delete(path, old.node()));
      return mark;
    }
    long sweepDelay = Layout.dueTimeOf(mark) * 1000 - step.expiresAt();
    if (sweepDelay >= 0 && sweepDelay <= MAX_SWEEP_DELAY_MILLIS) {
      ops.add(Op.check(path + "/" + mark, -1));
    } else {
      ops.add(Op.delete(path + "/" + mark, -1));
      mark = newMark(step);
      ops.add(session.create(path + "/" + mark, Session.EMPTY));
    }
    ops.add(Op.setData(path, Layout.encode(step.entry(), step.expiresAt(), mark), old.node()));
    return mark;
  }

  private String newMark(Step<Version> step) {
    long dueTime = Layout.dueTimeAfter(step.expiresAt());
    keysByDueTime.computeIfAbsent(dueTime, first -> new ArrayList<>()).add(step.key());
    return Layout.mark(dueTime, unique);
  }

  private void addNote(long dueTime, List<String> keys) {
    String page = layout.dueFolder(dueTime) + "/" + WRITER + "-" + number / NOTES_PER_PAGE;
    session.ensureFolder(page);
    ops.add(session.create(page + "/" + number, Layout.note(keys)));
  }
}
