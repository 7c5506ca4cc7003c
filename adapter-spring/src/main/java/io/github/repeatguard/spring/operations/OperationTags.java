package io.github.repeatguard.spring.operations;

import io.github.repeatguard.Key;
import io.github.repeatguard.http.internal.admission.Modes;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives the tag {@code operation} of a key: the route pattern for a filter's key, and otherwise the
 * key's own operation. No client can add a value. It is thread-safe.
 */
final class OperationTags {
  /** Bounds the meters if an application puts ids in its operations. */
  static final int MAX_OPERATIONS = 200;

  /** All routes share these operations, since they are a part of the stored keys. */
  private static final Set<String> OF_FILTERS = Set.of(Modes.BY_DIGEST, Modes.BY_KEY, "form");

  private final CurrentRoute route;
  private final Set<String> operations = ConcurrentHashMap.newKeySet();

  /** Events come later and on another thread, so a route is kept for as long as its key lives. */
  private final Map<Instance, String> routes = new ConcurrentHashMap<>();

  private final ReferenceQueue<Key> collected = new ReferenceQueue<>();

  OperationTags(CurrentRoute route) {
    this.route = route;
  }

  /** Notes the route of a call that is starting on this thread. */
  void noteRoute(Key key) {
    String pattern = OF_FILTERS.contains(key.operation()) ? route.pattern() : null;
    if (pattern != null) {
      for (Reference<? extends Key> old = collected.poll(); old != null; old = collected.poll()) {
        routes.remove((Instance) old);
      }
      routes.put(new Instance(key, collected), pattern);
    }
  }

  String of(Key key) {
    String operation = key.operation();
    if (OF_FILTERS.contains(operation)) {
      return routes.getOrDefault(new Instance(key, null), operation);
    }
    return operations.contains(operation) || admit(operation) ? operation : "other";
  }

  private synchronized boolean admit(String operation) {
    if (operations.size() < MAX_OPERATIONS) {
      operations.add(operation);
    }
    return operations.contains(operation);
  }

  /** Compares by identity: a request and its duplicate have equal keys, and different lifetimes. */
  private static final class Instance extends WeakReference<Key> {
    private final int hash;

    Instance(Key key, @Nullable ReferenceQueue<Key> collected) {
      super(key, collected);
      this.hash = System.identityHashCode(key);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Key key = get();
      return this == other || (key != null && other instanceof Instance that && that.refersTo(key));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
