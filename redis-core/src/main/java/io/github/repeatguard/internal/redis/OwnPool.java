package io.github.repeatguard.internal.redis;

import java.io.IOException;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;

/**
 * Connections that the provider opens itself. Nobody waits for one, since the number of batches in
 * flight bounds their number.
 */
public final class OwnPool implements Pool {
  public interface Opener {
    Wire open() throws IOException;
  }

  /** A firewall may drop a connection that idles for longer, and tell neither end. */
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);

  private final Opener opener;
  private final Deque<Member> idle = new ConcurrentLinkedDeque<>();
  private final Set<Member> members = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public OwnPool(Opener opener) {
    this.opener = opener;
  }

  @Override
  public Loan borrow(String key) throws IOException {
    for (Member member; (member = idle.pollFirst()) != null; ) {
      if (System.nanoTime() - member.idleSince < MAX_IDLE_NANOS) {
        return member;
      }
      member.end(false);
    }
    Member member = new Member(opener.open());
    members.add(member);
    if (closed) {
      member.end(false);
      throw new Wire.ClosedException(new IOException("its pool is closed"));
    }
    return member;
  }

  @Override
  public void dropIdle() {
    for (Member member; (member = idle.pollFirst()) != null; ) {
      member.end(false);
    }
  }

  @Override
  public void close() {
    closed = true;
    members.forEach(member -> member.end(false));
  }

  private final class Member implements Loan {
    private final Wire wire;

    /** Handed from thread to thread through the deque. */
    private long idleSince;

    Member(Wire wire) {
      this.wire = wire;
    }

    @Override
    public Wire wire() {
      return wire;
    }

    @Override
    public void end(boolean reusable) {
      if (reusable) {
        idleSince = System.nanoTime();
        idle.addFirst(this);
      } else if (members.remove(this)) {
        wire.discard();
      }
    }
  }
}
