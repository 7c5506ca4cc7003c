package io.github.repeatguard.internal.event;

import io.github.repeatguard.Key;
import io.github.repeatguard.Listener;
import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Hands events to the listeners, in order and off the threads that do the guard's work. */
public final class Events {
  public static final int MAX_PENDING = 65_536;

  /** The deliverer lingers this long, so that busy callers do not each pay to wake a thread. */
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final List<Listener> listeners;
  private final Observer observer;
  private final Scheduler scheduler;
  private final Queue<Consumer<Listener>> queue = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Whoever raises it from zero starts the deliverer, which runs until it is zero again. */
  private final AtomicInteger pending = new AtomicInteger();

  public Events(List<Listener> listeners, Scheduler scheduler) {
    this.listeners = List.copyOf(listeners);
    this.observer =
        listeners.stream()
            .filter(Observer.class::isInstance)
            .map(Observer.class::cast)
            .findFirst()
            .orElse(Observer.NONE);
    this.scheduler = scheduler;
  }

  public Span startSpan(Key key, int count) {
    return observer.start(key, count);
  }

  public boolean isHeard() {
    return !listeners.isEmpty();
  }

  public void publish(Consumer<Listener> event) {
    if (!isHeard()) {
      return;
    }
    if (pending.get() >= MAX_PENDING) {
      if (warned.compareAndSet(false, true)) {
        Log.warn("A listener is blocked or too slow, so events are being dropped");
      }
      return;
    }
    queue.add(event);
    if (pending.getAndIncrement() == 0) {
      scheduler.execute(Work.EVENTS, this::deliver);
    }
  }

  /** Gives the listeners a moment to hear what is pending. */
  public void flush(long nanos) throws InterruptedException {
    if (pending.get() > 0) {
      CompletableFuture<Boolean> heard = new CompletableFuture<>();
      publish(listener -> heard.complete(true));
      scheduler.await(heard, nanos);
    }
  }

  private void deliver() {
    int delivered;
    do {
      delivered = pending.get();
      for (int i = 0; i < delivered; i++) {
        Consumer<Listener> event = queue.remove();
        for (Listener listener : listeners) {
          Log.shielded("A listener", () -> event.accept(listener));
        }
      }
      try {
        scheduler.await(new CompletableFuture<>(), LINGER_NANOS);
      } catch (InterruptedException expected) {
        // Only a listener can interrupt this thread, and that must not stop delivery.
      }
    } while (pending.addAndGet(-delivered) > 0);
  }
}
