package io.github.repeatguard.spring.operations;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps the observations that have stopped. */
class Recorder implements ObservationHandler<Observation.Context> {
  private final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();

  @Override
  public boolean supportsContext(Observation.Context context) {
    return true;
  }

  @Override
  public void onStop(Observation.Context context) {
    stopped.add(context);
  }

  List<Observation.Context> named(String name) {
    return stopped.stream().filter(context -> name.equals(context.getName())).toList();
  }

  /** Returns the operation and the outcome of each guarded call. */
  List<String> calls() {
    return named("repeatguard.call").stream()
        .map(call -> value(call, "operation") + " " + value(call, "outcome"))
        .toList();
  }

  static List<String> ancestorsOf(Observation.ContextView context) {
    List<String> names = new ArrayList<>();
    for (ObservationView up = context.getParentObservation();
        up != null;
        up = up.getContextView().getParentObservation()) {
      names.add(up.getContextView().getName());
    }
    return names;
  }

  private static String value(Observation.Context context, String key) {
    KeyValue found = context.getLowCardinalityKeyValue(key);
    return found == null ? "none" : found.getValue();
  }
}
