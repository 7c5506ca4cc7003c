package io.github.repeatguard.benchmarks;

/** Who calls, and the multiple of the fastest peer's throughput that RepeatGuard aims for. */
enum Load {
  ONE("1", "1 thread", 1, 0.95),
  FOUR("4", "4 threads", 4, 0.95),
  SIXTEEN("16", "16 threads", 16, 0.95),
  SERVLET("200", "200 threads", 200, 2),
  VIRTUAL("virtual", "1,000 virtual", 1000, 4),
  STORM("storm", "storm", 200, 4);

  private final String label;
  final String title;
  final int threads;
  final double target;

  Load(String label, String title, int threads, double target) {
    this.label = label;
    this.title = title;
    this.threads = threads;
    this.target = target;
  }

  int copies() {
    return this == STORM ? 50 : 1;
  }

  Callers callers() {
    return this == VIRTUAL ? Callers.virtual(threads) : Callers.platform(threads);
  }

  @Override
  public String toString() {
    return label;
  }
}
