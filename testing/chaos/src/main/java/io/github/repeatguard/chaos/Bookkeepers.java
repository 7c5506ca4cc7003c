package io.github.repeatguard.chaos;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.testsupport.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** The JVMs of one consumer group, and the sum of what they report. One thread calls this. */
final class Bookkeepers implements AutoCloseable {
  static final int COUNT = 2;

  private final ChildJvm.Builder launcher;
  private final List<ChildJvm> jvms = new ArrayList<>();
  private final AtomicReference<Tally> tally = new AtomicReference<>(Tally.NONE);

  Bookkeepers(List<String> arguments) {
    launcher = ChildJvm.of(Bookkeeper.class, arguments.toArray(String[]::new));
    for (int i = 0; i < COUNT; i++) {
      jvms.add(launch());
    }
  }

  Tally tally() {
    return requireNonNull(tally.get());
  }

  void killAndReplace(int victim) {
    jvms.get(victim).close();
    jvms.set(victim, launch());
  }

  void pause(int victim, Duration time) throws InterruptedException {
    jvms.get(victim).pause();
    Thread.sleep(time.toMillis());
    jvms.get(victim).resume();
  }

  void rejoin(int victim) {
    Commands.send(jvms.get(victim), "rejoin");
  }

  void printLogs() {
    jvms.forEach(Trial::printLog);
  }

  @Override
  public void close() {
    jvms.forEach(ChildJvm::close);
  }

  private ChildJvm launch() {
    ChildJvm jvm = launcher.start();
    Thread reader = new Thread(() -> read(jvm), "bookkeeper's reports");
    reader.setDaemon(true);
    reader.start();
    return jvm;
  }

  private void read(ChildJvm jvm) {
    jvm.lines().map(Tally::parse).forEach(report -> tally.accumulateAndGet(report, Tally::plus));
  }
}
