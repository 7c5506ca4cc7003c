package io.github.repeatguard.chaos;

/**
 * Something that goes wrong in a store.
 *
 * @param forgets whether the store is set up so that it must lose its data, which no client can
 *     make good. The double runs are then counted, but do not fail the run.
 * @param injection breaks the store, and returns once it is whole again
 */
record Fault(String name, boolean forgets, Injection injection) {
  interface Injection {
    void run() throws Exception;
  }

  Fault(String name, Injection injection) {
    this(name, false, injection);
  }
}
