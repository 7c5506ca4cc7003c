package io.github.repeatguard.benchmarks;

/** Who calls. */
enum Load {
  ONE("1", "1 thread", 1),
  /** Through a proxy that stands for a network. */
  DELAYED("1ms", "1 thread, 1 ms added", 1),
  SERVLET("200", "200 threads", 200),
  VIRTUAL("virtual", "1,000 virtual threads", 1000),
  /** A peer may use its asynchronous calls, if it has any, or else virtual threads. */
  ASYNC("async", "1,000 asynchronous calls", 1000),
  STORM("storm", "storm", 200);

  private final String label;
  final String title;
  final int inFlight;

  Load(String label, String title, int inFlight) {
    this.label = label;
    this.title = title;
    this.inFlight = inFlight;
  }

  int copies() {
    return this == STORM ? 50 : 1;
  }

  boolean needsVirtualThreads() {
    return this == VIRTUAL || this == ASYNC;
  }

  Callers callers() {
    return needsVirtualThreads() ? Callers.virtual(inFlight) : Callers.platform(inFlight);
  }

  @Override
  public String toString() {
    return label;
  }
}
