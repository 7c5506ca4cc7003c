package io.github.repeatguard.tck;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** The child JVMs of a session. They are costly, so cases share those that they do not kill. */
final class Children {
  /** A shared child. The zones are 14 hours ahead of UTC and 11 behind. */
  enum Member {
    FIRST(0, "UTC"),
    SECOND(0, "UTC"),
    AHEAD(1, "Pacific/Kiritimati"),
    BEHIND(-1, "Pacific/Pago_Pago");

    final int hoursOff;
    final String zone;

    Member(int hoursOff, String zone) {
      this.hoursOff = hoursOff;
      this.zone = zone;
    }
  }

  private final LockProviderTck subject;
  private final ExecutorService threads;
  private final Semaphore starting = new Semaphore(2, true);

  // Guarded by this.
  private final Map<Member, Future<Child>> members = new EnumMap<>(Member.class);
  private final List<Child> started = new ArrayList<>();
  private boolean closed;

  Children(LockProviderTck subject, ExecutorService threads) {
    this.subject = subject;
    this.threads = threads;
  }

  /** Returns the library that the setting {@code LIBFAKETIME} names, or one in a usual folder. */
  static Optional<Path> libfaketime() {
    String named = System.getProperty("LIBFAKETIME", System.getenv("LIBFAKETIME"));
    Stream<Path> candidates =
        named != null && !named.isBlank()
            ? Stream.of(Path.of(named.strip()))
            : Stream.of(
                    "/usr/lib/x86_64-linux-gnu",
                    "/usr/lib/aarch64-linux-gnu",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/local/lib")
                .map(folder -> Path.of(folder, "faketime", "libfaketime.so.1"));
    return candidates.filter(Files::isRegularFile).map(Path::toAbsolutePath).findFirst();
  }

  Child member(Member member) throws Exception {
    return Trial.result(starting(member));
  }

  List<Child> everyone() throws Exception {
    List<Child> children = new ArrayList<>();
    for (Future<Child> child : Stream.of(Member.values()).map(this::starting).toList()) {
      children.add(Trial.result(child));
    }
    return children;
  }

  /** Starts a child for the caller alone. */
  Child victim() throws IOException, InterruptedException {
    return start(Member.FIRST);
  }

  synchronized void close() {
    closed = true;
    started.forEach(Child::dismiss);
    started.forEach(Child::close);
  }

  private synchronized Future<Child> starting(Member member) {
    return members.computeIfAbsent(member, absent -> threads.submit(() -> start(absent)));
  }

  private Child start(Member member) throws IOException, InterruptedException {
    starting.acquire();
    try {
      return enlist(
          Child.start(subject, List.of("-Duser.timezone=" + member.zone), environment(member)));
    } finally {
      starting.release();
    }
  }

  private synchronized Child enlist(Child child) {
    started.add(child);
    if (closed) {
      child.close();
    }
    return child;
  }

  /** Only the wall clock moves. A JVM's timed waits go wrong if the monotonic one is touched. */
  private static Map<String, String> environment(Member member) {
    return libfaketime()
        .filter(library -> member.hoursOff != 0)
        .map(
            library ->
                Map.of(
                    "TZ",
                    member.zone,
                    "LD_PRELOAD",
                    library.toString(),
                    "FAKETIME",
                    member.hoursOff > 0 ? "+1h" : "-1h",
                    "FAKETIME_DONT_FAKE_MONOTONIC",
                    "1",
                    "FAKETIME_FORCE_MONOTONIC_FIX",
                    "0",
                    "NO_FAKE_STAT",
                    "1"))
        .orElse(Map.of("TZ", member.zone));
  }
}
