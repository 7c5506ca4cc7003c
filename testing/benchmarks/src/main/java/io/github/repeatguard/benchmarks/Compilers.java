package io.github.repeatguard.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Watches the JIT compilers of this JVM and of the servers that it started, from the moment when it
 * is created. On two cores they would otherwise take a large share of a round. Not thread-safe.
 */
final class Compilers {
  /**
   * The first keeps a compiler thread from ending, and its time from being lost. The second keeps a
   * contender's methods in the queue while it has no turn.
   */
  static final List<String> JVM_OPTIONS =
      List.of("-XX:-UseDynamicNumberOfCompilerThreads", "-XX:TieredCompileTaskTimeout=60000");

  /** The compilers have finished once they use less of the machine than this. */
  private static final double FINISHED_PERCENT = 3;

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

  /** Gives every contender the same short turn. */
  interface Pass {
    void run(int number) throws Exception;
  }

  /** Each compiler thread's file of statistics, and the processor time that it last showed. */
  private final Map<Path, Long> threads = new HashMap<>();

  private final long start = System.nanoTime();
  private final long cpuAtStart;

  Compilers() {
    ProcessHandle self = ProcessHandle.current();
    Stream.concat(Stream.of(self), self.descendants())
        .filter(process -> process.info().command().orElse("").endsWith("java"))
        .forEach(this::findThreads);
    cpuAtStart = cpuNanos();
  }

  /** Repeats a pass until the compilers have finished, or the time is up. */
  static void warmUp(Duration limit, Pass pass) throws Exception {
    long start = System.nanoTime();
    int passes = 0;
    double busy;
    long halfwayThroughNext;
    do {
      Compilers compilers = new Compilers();
      pass.run(passes++);
      compilers.await();
      busy = compilers.percentOfMachine();
      long now = System.nanoTime();
      halfwayThroughNext = now - start + (now - compilers.start) / 2;
    } while (busy > FINISHED_PERCENT && halfwayThroughNext < limit.toNanos());
    Progress.say(
        "warmed up for %s; in pass %d the compilers used %.1f%% of the machine",
        Units.time((double) (System.nanoTime() - start)), passes, busy);
  }

  /** Lets them work off their queues, which they cannot while callers fill every core. */
  void await() throws InterruptedException {
    long end = System.nanoTime() + LONGEST_WAIT.toNanos();
    long before;
    do {
      before = cpuNanos();
      Thread.sleep(20);
    } while (cpuNanos() - before > TimeUnit.MILLISECONDS.toNanos(1) && System.nanoTime() < end);
  }

  /** Returns a line that lets a reader judge whether the warm-up was long enough. */
  Row row(Part part, Site site) {
    return Row.detail(part, site + ": the compilers during the rounds")
        .number("% of the machine", percentOfMachine());
  }

  private double percentOfMachine() {
    long available = Runtime.getRuntime().availableProcessors() * (System.nanoTime() - start);
    return 100 * (double) (cpuNanos() - cpuAtStart) / (double) available;
  }

  private long cpuNanos() {
    if (threads.isEmpty()) {
      // Only Linux shows the threads. This figure also counts the time that they wait for a core.
      long millis = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
      return TimeUnit.MILLISECONDS.toNanos(millis);
    }
    threads.replaceAll(
        (file, last) -> {
          String figures = read(file);
          return figures.isEmpty() ? last : Long.parseLong(figures, 0, figures.indexOf(' '), 10);
        });
    return threads.values().stream().mapToLong(Long::longValue).sum();
  }

  private void findThreads(ProcessHandle jvm) {
    String[] ids = Path.of("/proc/" + jvm.pid() + "/task").toFile().list();
    for (String id : ids == null ? new String[0] : ids) {
      Path thread = Path.of("/proc/" + jvm.pid() + "/task", id);
      Path statistics = thread.resolve("schedstat");
      if (read(thread.resolve("comm")).contains("CompilerThre") && Files.exists(statistics)) {
        threads.put(statistics, 0L);
      }
    }
  }

  /** Returns no text for a thread that has ended. */
  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      return "";
    }
  }
}
