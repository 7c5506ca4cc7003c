package io.github.repeatguard.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What this JVM and its children have used. */
final class Gauges {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private Gauges() {}

  static long cpuNanos() {
    return SYSTEM.getProcessCpuTime();
  }

  /** Returns the processor time of the servers that this JVM started. */
  static long serverCpuNanos() {
    return ProcessHandle.current()
        .descendants()
        .mapToLong(child -> child.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
        .sum();
  }

  /** Returns the bytes that a full collection leaves. */
  static long liveHeap() {
    System.gc();
    // Plain usage would also count the buffers that threads have taken since.
    return heapPools().mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum();
  }

  static Stream<MemoryPoolMXBean> heapPools() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP);
  }

  static String machine() {
    return "%d cores, %d GiB, %s on %s, %s %s, %s"
        .formatted(
            SYSTEM.getAvailableProcessors(),
            Math.round(SYSTEM.getTotalMemorySize() / (double) (1 << 30)),
            SYSTEM.getName(),
            SYSTEM.getArch(),
            System.getProperty("java.vm.name"),
            Runtime.version(),
            ManagementFactory.getGarbageCollectorMXBeans().stream()
                .map(GarbageCollectorMXBean::getName)
                .collect(Collectors.joining(" and ")));
  }
}
