package io.github.repeatguard.spring.listener;

import static io.github.repeatguard.spring.listener.MessageParameters.select;

import io.github.repeatguard.Key;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.Policy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.internal.run.StageRunner;
import io.github.repeatguard.spring.advice.AdvisedCall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One try at a batch. The method runs only when no message is in progress elsewhere, so that the
 * messages keep their order, and an acknowledgment of the batch covers none that may still fail.
 * Positions are those in the container's batch.
 */
final class BatchCall extends AdvisedCall {
  /** Tells the guard that the method handed messages back. */
  @SuppressWarnings("serial") // it never leaves this class
  private static final class HandedBack extends RuntimeException {
    HandedBack() {
      super("The listener handed messages back", null, false, false);
    }
  }

  private final BatchListener listener;
  private final @Nullable Object[] arguments;
  private final List<@Nullable Object> messages;
  private final int limit;

  /** Each key with the position where it first stands. Later copies are duplicates. */
  private final Map<Key, Integer> positions = new LinkedHashMap<>();

  /** The messages that can never run, and why. */
  private final SortedMap<Integer, RuntimeException> refused = new TreeMap<>();

  /** The positions of the new messages. */
  private final List<Integer> fresh = new ArrayList<>();

  private boolean acknowledgedDuplicates;
  private @Nullable Object result;
  private int stoppedAt = -1;
  private boolean rolledBack;

  BatchCall(BatchListener listener, @Nullable Object[] arguments, int limit) {
    this.listener = listener;
    this.arguments = arguments;
    this.messages = listener.parameters.messagesIn(arguments);
    this.limit = limit;
    for (int i = 0; i < limit; i++) {
      try {
        positions.putIfAbsent(
            listener.keys.keyOf(listener.parameters.ofMessage(arguments, messages, i)), i);
      } catch (RuntimeException noKey) {
        refused.put(i, noKey);
      }
    }
  }

  /** Returns the first message that the method left undone after doing those before it, or -1. */
  int stoppedAt() {
    return stoppedAt;
  }

  /** Returns whether this try covers all of the container's batch. */
  boolean isWhole() {
    return limit == messages.size();
  }

  /** Returns whether the method stopped after some messages, and a rollback then undid those. */
  boolean lostWorkBeforeStop() {
    return rolledBack && fresh.indexOf(stoppedAt) > 0;
  }

  /** Returns the messages that the method got. */
  List<@Nullable Object> given() {
    return select(messages, fresh);
  }

  void throwIfRefusedBefore(int end) {
    SortedMap<Integer, RuntimeException> before = refused.headMap(end);
    if (!before.isEmpty()) {
      throw listener.source.rejectPart(
          before.values().iterator().next(),
          arguments,
          select(messages, List.copyOf(before.keySet())),
          before.firstKey());
    }
  }

  @Override
  protected @Nullable Object runGuarded(RepeatGuard guard, ProxyMethodInvocation method)
      throws Throwable {
    if (messages.isEmpty()) {
      return runMethod(method);
    }
    stoppedAt = -1;
    rolledBack = false;
    StageRunner runner = (StageRunner) guard.with(listener.policy).with(this::forFailures);
    try {
      var unused =
          runner.tryRunAll(
              List.copyOf(positions.keySet()),
              new StageRunner.BatchStep<RuntimeException>() {
                @Override
                public void run(List<Outcome.@Nullable Repeat<Void>> repeats) {
                  runFresh(repeats, method);
                }

                @Override
                public int finishedBeforeFailure() {
                  return fresh.indexOf(stoppedAt);
                }
              });
    } catch (HandedBack expected) {
      // The method returned, and so does this call.
    }
    return result;
  }

  /**
   * The message that a failure blames is free to run again, except under atMostOnce. Its own
   * exception is the failure's cause, so keepOnFailure is asked about that too.
   */
  private Policy forFailures(Policy given) {
    Policy policy =
        given.withFreeOnFailure(
            given.freeOnFailure().or(failure -> stoppedAt >= 0 && !given.atMostOnce()));
    Predicate<Throwable> keeps = given.keepOnFailure();
    if (!keeps.equals(Policy.defaults().keepOnFailure())) {
      policy =
          policy.withKeepOnFailure(
              keeps.or(
                  failure ->
                      stoppedAt >= 0
                          && failure.getCause() != null
                          && keeps.test(failure.getCause())));
    }
    return freeing(policy, failure -> !ranMethod() || failure instanceof HandedBack);
  }

  @SuppressWarnings("unchecked") // runGuarded declares Throwable
  private <X extends Throwable> void runFresh(
      List<Outcome.@Nullable Repeat<Void>> repeats, ProxyMethodInvocation method) throws X {
    sort(repeats);
    if (fresh.isEmpty()) {
      return;
    }
    Controls controls = new Controls(fresh::get, isWhole() && refused.isEmpty());
    method.setArguments(
        controls.watch(listener.parameters.only(arguments, messages, fresh), method.getMethod()));
    try {
      result = runMethod(method);
    } catch (Throwable failure) {
      stopAt(listener.source.blamedBy(failure, given()));
      throw (X) failure;
    }
    if (stopAt(controls.handedBackFrom())) {
      throw new HandedBack();
    }
  }

  /** Parts the messages into new ones, duplicates and refused ones. */
  private void sort(List<Outcome.@Nullable Repeat<Void>> repeats) {
    fresh.clear();
    Set<Integer> duplicates = new TreeSet<>(IntStream.range(0, limit).boxed().toList());
    int next = 0;
    for (Map.Entry<Key, Integer> message : positions.entrySet()) {
      Outcome.Repeat<Void> repeat = repeats.get(next++);
      if (repeat == null) {
        fresh.add(message.getValue());
        duplicates.remove(message.getValue());
      } else if (repeat instanceof Outcome.InProgress) {
        throw new RepeatException(repeat);
      } else if (!repeat.isDone() || !listener.skips) {
        refused.put(message.getValue(), new RepeatException(repeat));
      }
    }
    duplicates.removeAll(refused.keySet());
    if (!acknowledgedDuplicates) {
      acknowledgedDuplicates = true;
      listener.source.acknowledgePart(arguments, select(messages, List.copyOf(duplicates)));
    }
  }

  /** Notes that the method stopped at an index of its own list, unless that is negative. */
  private boolean stopAt(int index) {
    if (index < 0) {
      return false;
    }
    stoppedAt = fresh.get(index);
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
              rolledBack = status == STATUS_ROLLED_BACK;
            }
          });
    }
    return true;
  }
}
