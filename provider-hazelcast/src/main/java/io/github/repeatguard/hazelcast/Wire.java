package io.github.repeatguard.hazelcast;

import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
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

  /** An answer that is on its way. */
  interface Reply<T extends @Nullable Object> {
    T await(long deadline) throws ExecutionException, InterruptedException, TimeoutException;

    static <M, T extends @Nullable Object> Reply<T> of(Future<M> future, Function<M, T> decode) {
      return deadline ->
          decode.apply(future.get(Math.max(0, deadline - System.nanoTime()), TimeUnit.NANOSECONDS));
    }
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
