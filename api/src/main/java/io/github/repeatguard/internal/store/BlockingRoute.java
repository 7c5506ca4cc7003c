package io.github.repeatguard.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.spi.Command;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Sends on the caller's thread, also if that is interrupted. An interrupt ends a pause. */
public final class BlockingRoute implements Route {
  private final Consumer<List<Command>> sender;
  private final Scheduler scheduler;

  /** Takes a sender that leaves each command answered or failed. */
  BlockingRoute(Consumer<List<Command>> sender, Scheduler scheduler) {
    this.sender = sender;
    this.scheduler = scheduler;
  }

  @Override
  public CompletableFuture<Command> send(Command command) {
    sendAll(List.of(command));
    return completedFuture(command);
  }

  @Override
  public CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos) {
    try {
      scheduler.await(signal, nanos);
      return completedFuture(true);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return completedFuture(false);
    }
  }

  /** Sends every job's first command together, then every job's second, and so on. */
  @Override
  public <K, V> List<CompletableFuture<V>> each(
      List<K> keys, BiFunction<Route, K, CompletableFuture<V>> job) {
    if (keys.size() == 1) {
      return List.of(job.apply(this, keys.get(0)));
    }
    Gathering gathering = new Gathering();
    List<CompletableFuture<V>> jobs = gathering.each(keys, job);
    while (!gathering.waiting.isEmpty()) {
      Map<Command, CompletableFuture<Command>> round = gathering.waiting;
      gathering.waiting = new LinkedHashMap<>();
      sendAll(List.copyOf(round.keySet()));
      round.forEach((command, answered) -> answered.complete(command));
    }
    return jobs;
  }

  private void sendAll(List<Command> commands) {
    boolean interrupted = Thread.interrupted();
    sender.accept(commands);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Gathering implements Route {
    Map<Command, CompletableFuture<Command>> waiting = new LinkedHashMap<>();

    @Override
    public CompletableFuture<Command> send(Command command) {
      return waiting.computeIfAbsent(command, unsent -> new CompletableFuture<>());
    }

    @Override
    public CompletableFuture<Boolean> pause(CompletableFuture<?> signal, long nanos) {
      return BlockingRoute.this.pause(signal, nanos);
    }
  }
}
