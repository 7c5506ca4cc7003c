package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One store through its faults, one after another, with the same worker JVMs throughout. */
final class Trial {
  private final Case subject;
  private final Predicate<String> wanted;
  private final Ledger ledger = new Ledger(Scratch.folder("ledger"));
  private final List<ChildJvm> workers = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private final long start = System.nanoTime();
  private String stage = "starting";

  private Trial(Case subject, Predicate<String> wanted) {
    this.subject = subject;
    this.wanted = wanted;
  }

  /** Returns a row for each wanted fault, up to the first that the store does not recover from. */
  static List<Row> run(Case subject, int requests, Predicate<String> wanted) {
    Trial trial = new Trial(subject, wanted);
    trial.begin("starting");
    try {
      if (subject.hasKafka()) {
        trial.consume(requests);
      } else {
        trial.serve(requests);
      }
    } catch (Exception e) {
      e.printStackTrace();
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      trial.record(Row.broken(subject.title(), trial.stage, reason));
    } finally {
      trial.workers.forEach(ChildJvm::close);
    }
    return trial.rows;
  }

  private void consume(int requests) throws Exception {
    List<String> listeners =
        KafkaTrial.LISTENERS.stream().filter(each -> wanted.test(KafkaTrial.name(each))).toList();
    if (listeners.isEmpty()) {
      return;
    }
    try (KafkaTrial kafka = new KafkaTrial(subject)) {
      for (String listener : listeners) {
        begin(KafkaTrial.name(listener));
        record(kafka.run(listener, (requests - 1) / listeners.size() + 1));
      }
    }
  }

  private void serve(int requests) throws Exception {
    try (Deployment store = subject.start()) {
      if (store instanceof Database database && wanted.test(PaymentTrial.NAME)) {
        begin(PaymentTrial.NAME);
        record(PaymentTrial.run(subject.title(), database.server(), requests));
      }
      startWorkers(store.url());
      inject(store.faults(), requests);
    }
  }

  private void startWorkers(String url) {
    ChildJvm.Builder worker =
        ChildJvm.of(Worker.class, ledger.folder().toString())
            .environment("REPEATGUARD_URL", url)
            .environment("REPEATGUARD_PROVIDER", subject.provider());
    for (int i = 0; i < Traffic.WORKERS; i++) {
      workers.add(worker.start());
    }
    workers.forEach(Commands::answer);
  }

  private void inject(List<Fault> all, int requests) throws Exception {
    Traffic traffic = new Traffic(workers);
    List<Fault> faults = all.stream().filter(fault -> wanted.test(fault.name())).toList();
    for (Fault fault : faults) {
      begin(fault.name());
      int orders = (requests - 1) / (Traffic.REQUESTS_PER_ORDER * faults.size()) + 1;
      Traffic.Round round = traffic.during(fault, orders);
      record(Row.of(subject.title(), fault, round, ledger.charges()));
    }
    // These come last, since they use up workers.
    if (wanted.test(HolderFaults.PAUSED)) {
      begin(HolderFaults.PAUSED);
      record(holderFaults(traffic).pause(workers.get(1)));
    }
    if (wanted.test(HolderFaults.PAUSED_AT_MOST_ONCE)) {
      begin(HolderFaults.PAUSED_AT_MOST_ONCE);
      record(holderFaults(traffic).pauseAtMostOnce(workers.get(1)));
    }
    if (wanted.test(HolderFaults.KILLED)) {
      begin(HolderFaults.KILLED);
      record(holderFaults(traffic).kill(workers.get(1)));
    }
    if (wanted.test(HolderFaults.KILLED_AT_MOST_ONCE)) {
      begin(HolderFaults.KILLED_AT_MOST_ONCE);
      record(holderFaults(traffic).killAtMostOnce(workers.get(2)));
    }
  }

  private HolderFaults holderFaults(Traffic traffic) {
    return new HolderFaults(subject.title(), ledger, traffic, workers.get(0));
  }

  private void begin(String next) {
    stage = next;
    long seconds = (System.nanoTime() - start) / 1_000_000_000;
    System.err.printf("[%s, %d s] %s%n", subject.id(), seconds, stage);
  }

  private void record(Row row) {
    rows.add(row);
    System.err.println("  " + row.markdown());
    if (!row.failures().isEmpty()) {
      workers.forEach(Trial::printLog);
    }
  }

  /** Shows the last lines that a JVM logged, less their stack traces. */
  static void printLog(ChildJvm jvm) {
    List<String> log = jvm.errors().lines().filter(line -> !line.startsWith("\t")).toList();
    log.subList(Math.max(0, log.size() - 20), log.size())
        .forEach(line -> System.err.println("  JVM " + jvm.pid() + ": " + line));
  }
}
