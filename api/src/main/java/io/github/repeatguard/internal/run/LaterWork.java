package io.github.repeatguard.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.repeatguard.internal.thread.Scheduler;
import io.github.repeatguard.internal.thread.Scheduler.Work;
import io.github.repeatguard.internal.type.Supertypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The one list of results whose work may come after the action has returned. */
public final class LaterWork {
  /** What the guard does with such a result. */
  public enum Kind {
    /** The work is over. */
    NONE,
    /** It says when it ends, so the key is held until then. */
    STAGE,
    /** It is under way, and is asked from time to time whether it has ended. */
    FUTURE,
    /** It does its work only for whoever consumes it, which the guard cannot see. */
    LAZY
  }

  private static final Set<String> LAZY_TYPES =
      Set.of(
          "java.util.concurrent.Callable",
          "java.util.concurrent.Flow$Publisher",
          "java.util.stream.BaseStream",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.smallrye.mutiny.Uni",
          "io.vertx.core.Future",
          "kotlin.sequences.Sequence",
          "kotlinx.coroutines.Job",
          "kotlinx.coroutines.flow.Flow",
          "org.reactivestreams.Publisher",
          "org.springframework.http.codec.multipart.Part",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.reactive.function.server.ServerResponse",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody",
          "scala.concurrent.Future");
  private static final Set<String> WRAPPERS =
      Set.of(
          "java.util.Collection",
          "java.util.Optional",
          "java.util.concurrent.CompletionStage",
          "org.springframework.http.HttpEntity");
  private static final long LONGEST_POLL_NANOS = MILLISECONDS.toNanos(50);

  /** The values are the JDK's own, so that no class of the JDK keeps this class loader alive. */
  private static final ClassValue<Integer> KINDS =
      new ClassValue<>() {
        @Override
        @SuppressWarnings("EnumOrdinal")
        protected Integer computeValue(Class<?> type) {
          if (CompletionStage.class.isAssignableFrom(type)) {
            return Kind.STAGE.ordinal();
          } else if (Future.class.isAssignableFrom(type)) {
            return Kind.FUTURE.ordinal();
          }
          return (Supertypes.include(type, LAZY_TYPES) ? Kind.LAZY : Kind.NONE).ordinal();
        }
      };

  private static final List<Kind> BY_ORDINAL = List.of(Kind.values());

  private LaterWork() {}

  public static Kind kindOf(Class<?> type) {
    return BY_ORDINAL.get(KINDS.get(type));
  }

  /** Returns whether a declared type's first type argument is a result in its own right. */
  public static boolean isWrapper(Class<?> type) {
    return Supertypes.include(type, WRAPPERS);
  }

  /**
   * Returns a stage that ends with all the work in a result, or null if there is none.
   *
   * @throws IllegalArgumentException for work that cannot be followed
   */
  static @Nullable CompletableFuture<?> in(@Nullable Object result, Scheduler scheduler) {
    return in(result, scheduler, 0);
  }

  private static @Nullable CompletableFuture<?> in(
      @Nullable Object result, Scheduler scheduler, int depth) {
    if (result == null) {
      return null;
    }
    CompletableFuture<@Nullable Object> ended = new CompletableFuture<>();
    switch (kindOf(result.getClass())) {
      case NONE -> {
        // Containers within containers are searched this far, which also ends a cycle.
        return depth < 2 ? inMembers(membersOf(result), scheduler, depth + 1) : null;
      }
      case STAGE -> {
        var unused =
            ((CompletionStage<?>) result)
                .handle(
                    (value, failure) ->
                        failure == null
                            ? ended.complete(value)
                            : ended.completeExceptionally(failure));
      }
      case FUTURE -> poll((Future<?>) result, ended, scheduler, MILLISECONDS.toNanos(1));
      case LAZY ->
          throw new IllegalArgumentException(
              "The action returned a "
                  + result.getClass().getName()
                  + ", whose work the guard cannot follow, so it is not recorded as done. Do the"
                  + " work inside the action, return a CompletionStage, or use tryAcquireAsync.");
    }
    return ended.thenCompose(
        value -> {
          CompletableFuture<?> more = in(value, scheduler);
          return more == null ? completedFuture(value) : more.thenApply(last -> value);
        });
  }

  /** Only the JDK's containers are opened: another's may load its members when it is asked. */
  private static Collection<?> membersOf(Object result) {
    if (result instanceof Object[] array) {
      return Arrays.asList(array);
    } else if (result instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (result.getClass().getClassLoader() != null) {
      return List.of();
    }
    return result instanceof Map<?, ?> map
        ? map.values()
        : result instanceof Collection<?> members ? members : List.of();
  }

  private static @Nullable CompletableFuture<?> inMembers(
      Collection<?> members, Scheduler scheduler, int depth) {
    if (members.isEmpty()) {
      return null;
    }
    List<CompletableFuture<?>> work = new ArrayList<>();
    for (Object member : snapshot(members)) {
      CompletableFuture<?> later = in(member, scheduler, depth);
      if (later != null) {
        work.add(later);
      }
    }
    return work.isEmpty()
        ? null
        : CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new));
  }

  /** An action that succeeded must not fail because its result is a view that cannot be read. */
  private static Object[] snapshot(Collection<?> members) {
    try {
      return members.toArray();
    } catch (RuntimeException unreadable) {
      return new Object[0];
    }
  }

  private static void poll(
      Future<?> future,
      CompletableFuture<@Nullable Object> ended,
      Scheduler scheduler,
      long pause) {
    try {
      if (future.isDone()) {
        ended.complete(future.get());
        return;
      }
    } catch (ExecutionException e) {
      ended.completeExceptionally(e.getCause() == null ? e : e.getCause());
      return;
    } catch (RuntimeException e) {
      ended.completeExceptionally(e);
      return;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // The next poll is on another thread.
    }
    Runnable again = () -> poll(future, ended, scheduler, Math.min(2 * pause, LONGEST_POLL_NANOS));
    var unused = scheduler.schedule(() -> scheduler.execute(Work.CALLBACK, again), pause);
  }
}
