package io.github.repeatguard.spring.operations;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.event.Observer;
import io.github.repeatguard.internal.event.Span;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;

/** Starts a Micrometer observation for each guarded call. */
record Observations(ObservationRegistry registry, OperationTags tags) implements Observer {
  @Override
  public Span start(Key key, int count) {
    try {
      return observe(key, count);
    } catch (RuntimeException e) {
      ObservedCall.warn(key, e);
      return Span.NONE;
    }
  }

  private Span observe(Key key, int count) {
    tags.noteRoute(key);
    Observation observation = Observation.createNotStarted("repeatguard.call", registry);
    if (observation.isNoop()) {
      return Span.NONE;
    }
    String operation = tags.of(key);
    observation
        .contextualName("repeatguard " + operation)
        .lowCardinalityKeyValue("operation", operation)
        .highCardinalityKeyValue("repeatguard.key", key.reference())
        .highCardinalityKeyValue("repeatguard.keys", String.valueOf(count));
    return new ObservedCall(observation.start(), key);
  }
}
