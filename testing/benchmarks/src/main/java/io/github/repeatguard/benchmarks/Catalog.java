package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Outcome;
import java.util.LinkedHashMap;
import java.util.Map;

/** The features that are to be timed, by name. */
final class Catalog {
  /** Readies the store for a round, and returns the call. */
  interface Feature {
    Callers.Call prepare() throws Exception;
  }

  interface FirstCall {
    Outcome<?> make(Request request) throws Exception;
  }

  final Map<String, Feature> features = new LinkedHashMap<>();

  void add(String name, Feature feature) {
    features.put(name, feature);
  }

  /** Adds a call that gets a new request each time. */
  void fresh(String name, Calls.OnRequest call) {
    add(name, () -> Calls.fresh(call));
  }

  /** Like {@link #fresh}, and checks that the action ran. */
  void first(String name, FirstCall call) {
    fresh(name, request -> Calls.expect(Outcome.Ran.class, call.make(request)));
  }
}
