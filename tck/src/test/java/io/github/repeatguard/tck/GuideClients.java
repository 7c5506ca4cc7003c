package io.github.repeatguard.tck;

import static io.github.repeatguard.tck.ToyStore.NONE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.Step.Stored;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.guide.PipelinedLockProvider;
import io.github.repeatguard.tck.guide.PipelinedLockProvider.Pipeline;
import io.github.repeatguard.tck.guide.RevisionLockProvider;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Puts the guide's samples of the two base classes on a {@link ToyStore}, so the TCK can run. */
final class GuideClients {
  private GuideClients() {}

  static LockProvider pipelined(InetSocketAddress store) {
    Toy toy = new Toy().connectTo(store);
    return new PipelinedLockProvider(
        new PipelinedLockProvider.Client() {
          @Override
          public Pipeline newPipeline() {
            return new ToyPipeline(toy);
          }

          @Override
          public void close() {
            toy.close();
          }
        });
  }

  static LockProvider withRevisions(InetSocketAddress store) {
    return new RevisionLockProvider(new Revisions(new Toy().connectTo(store)));
  }

  private static final class ToyPipeline implements Pipeline {
    private final Toy toy;
    private final List<Runnable> unsent = new ArrayList<>();

    ToyPipeline(Toy toy) {
      this.toy = toy;
    }

    @Override
    public Future<Optional<Entry>> putIfFree(String key, Entry entry, long ttlMillis) {
      return add(Op.ACQUIRE, key, "", entry, ttlMillis);
    }

    @Override
    public Future<Optional<Entry>> putIfToken(
        String key, String token, Entry next, long ttlMillis) {
      return add(Op.REPLACE, key, token, next, ttlMillis);
    }

    @Override
    public Future<Optional<Entry>> deleteIfToken(String key, String token) {
      return add(Op.RELEASE, key, token, NONE, 0);
    }

    @Override
    public Future<Optional<Entry>> get(String key) {
      return add(Op.READ, key, "", NONE, 0);
    }

    @Override
    public void flush() {
      unsent.forEach(Runnable::run);
    }

    private Future<Optional<Entry>> add(Op op, String key, String token, Entry entry, long ttl) {
      FutureTask<Optional<Entry>> reply =
          new FutureTask<>(
              () ->
                  Optional.of(toy.send(op, key, token, entry, Duration.ofMillis(ttl)))
                      .filter(live -> !live.equals(NONE)));
      unsent.add(reply);
      return reply;
    }
  }

  /** A record is a toy entry whose token is the revision, and that outlives it by a minute. */
  private record Revisions(Toy toy) implements RevisionLockProvider.Client {
    private static final Duration MARGIN = Duration.ofMinutes(1);
    private static final AtomicLong LATEST = new AtomicLong();

    @Override
    public Optional<Stored<Long>> get(String key) {
      return toy.read(key)
          .map(
              stored -> {
                String[] parts = new String(stored.value(), ISO_8859_1).split(" ", 3);
                Entry entry = new Entry(parts[0], parts[2].getBytes(ISO_8859_1));
                return new Stored<>(entry, Long.parseLong(parts[1]), Long.valueOf(stored.token()));
              });
    }

    @Override
    public Optional<Long> putIf(String key, long revision, Entry entry, long expiresAt) {
      long next = LATEST.incrementAndGet();
      String text = entry.token() + " " + expiresAt + " " + new String(entry.value(), ISO_8859_1);
      Entry stored = new Entry(Long.toString(next), text.getBytes(ISO_8859_1));
      Duration ttl = MARGIN.plusMillis(expiresAt - serverMillis());
      Op op = revision == 0 ? Op.ACQUIRE : Op.REPLACE;
      Entry live = toy.send(op, key, Long.toString(revision), stored, ttl);
      return Optional.of(next).filter(written -> live.equals(stored));
    }

    /** The toy does not say whether a delete applied, so the provider has to look. */
    @Override
    public boolean deleteIf(String key, long revision) {
      toy.release(key, Long.toString(revision));
      return false;
    }

    @Override
    public Map<String, Long> expired() {
      Map<String, Long> revisions = new HashMap<>();
      for (String key : toy.expiredFor(MARGIN.negated())) {
        get(key)
            .filter(stored -> stored.expiresAt() <= serverMillis())
            .ifPresent(stored -> revisions.put(key, stored.version()));
      }
      return revisions;
    }

    @Override
    public long serverMillis() {
      return System.currentTimeMillis();
    }

    @Override
    public void close() {
      toy.close();
    }
  }
}
