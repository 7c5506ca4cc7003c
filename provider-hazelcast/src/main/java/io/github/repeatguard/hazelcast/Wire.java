package io.github.repeatguard.hazelcast;

import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One map's conditional operations, sent without waiting. {@code IMap} has them only as blocking
 * calls with no time-out, so these make the same invocations one layer below it.
 *
 * <p>Every write is to one key, because the operations on many keys either are unconditional or do
 * not wait for the backups.
 */
interface Wire {
  /** The key of an entry is never locked, so the thread that an operation names does not matter. */
  long THREAD = 1;

  /** After 5 s, Hazelcast reports a write as a success even though its backup has stayed silent. */
  long REPLY_NANOS = 4_500_000_000L;

  /**
   * A caller that was held up cannot tell when its answer came. So an answer is not believed if it
   * is picked up this long after its deadline, which is still short of those 5 s.
   */
  long GRACE_NANOS = 400_000_000L;

  /** An answer that is on its way. */
  final class Reply<T extends @Nullable Object> {
    private final CompletableFuture<?> future;
    private final Supplier<T> decoded;

    <M> Reply(CompletableFuture<M> future, Function<M, T> decode) {
      this.future = future;
      this.decoded = () -> decode.apply(future.join());
    }

    T await(long deadline) throws ExecutionException, InterruptedException, TimeoutException {
      future.get(Math.max(0, deadline - System.nanoTime()), TimeUnit.NANOSECONDS);
      if (System.nanoTime() - deadline > GRACE_NANOS) {
        throw new TimeoutException("this thread was held up past the answer's deadline");
      }
      return decoded.get();
    }

    /** Waits, and returns whether the answer or a failure has come. */
    boolean comesBy(long time) throws InterruptedException {
      if (future.isDone()) {
        return true;
      }
      try {
        future.get(Math.max(0, time - System.nanoTime()), TimeUnit.NANOSECONDS);
        return true;
      } catch (ExecutionException failed) {
        return true;
      } catch (TimeoutException slow) {
        return false;
      }
    }

    /** Returns a stage that completes once {@link #await} would no longer wait. */
    CompletionStage<?> whenDoneOrPast(long deadline) {
      CompletableFuture<Boolean> done = new CompletableFuture<>();
      var unused =
          future.whenCompleteAsync((answer, failure) -> done.complete(true), Runnable::run);
      return done.completeOnTimeout(false, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  static Wire of(HazelcastInstance hazelcast, String map) {
    if (hazelcast instanceof HazelcastClientProxy client) {
      return new ClientWire(client, map);
    } else if (hazelcast instanceof HazelcastInstanceProxy member) {
      return new MemberWire(member.getOriginal(), map);
    } else if (hazelcast instanceof HazelcastInstanceImpl member) {
      return new MemberWire(member, map);
    }
    throw new IllegalArgumentException(
        "Pass the instance that Hazelcast or HazelcastClient created, not a wrapper such as "
            + hazelcast.getClass().getName());
  }

  SerializationService serialization();

  Reply<@Nullable Data> get(Data key);

  /** Answers with the value that was there, or null if it wrote. */
  Reply<@Nullable Data> putIfAbsent(Data key, Data value);

  Reply<Boolean> replace(Data key, Data expected, Data value);

  Reply<Boolean> remove(Data key, Data expected);

  /** Returns what is known of the map's settings without asking anybody. */
  MapSettings localSettings();

  /** Returns the map's settings on those members that only a request can tell. */
  List<MapSettings> remoteSettings(long deadline)
      throws ExecutionException, InterruptedException, TimeoutException;
}
