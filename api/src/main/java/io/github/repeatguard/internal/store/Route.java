package io.github.repeatguard.internal.store;

import io.github.repeatguard.spi.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * How one call reaches the store and passes time. The protocol is written once, in stages. On a
 * {@link BlockingRoute} the caller's thread does each step, so every stage is complete when it is
 * returned. On a {@link BackgroundRoute} no thread waits.
 */
public interface Route {
  /** Sends a command. The stage completes with it once it is answered or failed. */
  CompletableFuture<Command> send(Command command);

  /** Waits for a signal or a time. The stage says whether the caller still wants its answer. */
  CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos);

  /** Does a job for each of several keys, side by side. A job sends by the route it is given. */
  default <K, V> List<CompletableFuture<V>> each(
      List<K> keys, BiFunction<Route, K, CompletableFuture<V>> job) {
    List<CompletableFuture<V>> jobs = new ArrayList<>(keys.size());
    keys.forEach(key -> jobs.add(job.apply(this, key)));
    return jobs;
  }
}
