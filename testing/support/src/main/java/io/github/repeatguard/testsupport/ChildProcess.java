package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that cannot outlive this JVM, and the signals that tests send it. */
final class ChildProcess {
  private static final Pattern STOPPED_OR_DEAD = Pattern.compile("(?m)^State:\\s+[TtZX]");

  private final Process process;
  private final String fatalSignal;

  ChildProcess(ProcessBuilder builder, String fatalSignal) {
    this.process = Unchecked.get(builder::start);
    this.fatalSignal = fatalSignal;
    Reaper.INSTANCE.watch(process, fatalSignal);
  }

  /** Returns a command that runs in {@code folder} and adds all its output to {@code log}. */
  static ProcessBuilder logged(List<String> command, Path folder, Path log) {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }

  /** Runs a command to its end, and fails with its output unless it succeeds. */
  static void run(List<String> command, Path folder) {
    Path log = folder.resolve("setup.log");
    ChildProcess child = new ChildProcess(logged(command, folder, log), "KILL");
    if (!child.endsWithin(180) || child.process.exitValue() != 0) {
      child.kill();
      throw new IllegalStateException(String.join(" ", command) + " failed:\n" + read(log));
    }
  }

  static String read(Path log) {
    return Unchecked.get(() -> new String(Files.readAllBytes(log), UTF_8));
  }

  Process process() {
    return process;
  }

  void kill() {
    if (fatalSignal.equals("KILL")) {
      // Unlike Process.destroyForcibly, this leaves the last output readable.
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.toHandle().destroyForcibly();
    } else {
      end(fatalSignal);
    }
    awaitEnd();
  }

  /** Sends a signal to the process alone, which passes it on to its children as it sees fit. */
  void end(String signal) {
    resume();
    send(signal, List.of(process.toHandle()));
    awaitEnd();
  }

  /**
   * A process stops only once its main thread gets a core. Until then its other threads work on.
   */
  void pause() {
    Wait.until(
        "process " + process.pid() + " to stop",
        Duration.ofSeconds(60),
        () -> {
          send("STOP", family());
          return family().stream().noneMatch(ChildProcess::isSeenRunning);
        });
  }

  void resume() {
    send("CONT", family());
  }

  private List<ProcessHandle> family() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
  }

  private static boolean isSeenRunning(ProcessHandle member) {
    try {
      String status = Files.readString(Path.of("/proc/" + member.pid() + "/status"));
      return !STOPPED_OR_DEAD.matcher(status).find();
    } catch (IOException goneOrNotLinux) {
      return false;
    }
  }

  private void send(String signal, List<ProcessHandle> targets) {
    if (process.isAlive()) {
      List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -s \"$0\" \"$@\"", signal));
      targets.forEach(target -> command.add(Long.toString(target.pid())));
      Unchecked.run(
          () -> new ProcessBuilder(command).redirectError(Redirect.DISCARD).start().waitFor());
    }
  }

  private void awaitEnd() {
    if (!endsWithin(60)) {
      throw new IllegalStateException("Process " + process.pid() + " did not end within 60 s");
    }
  }

  private boolean endsWithin(int seconds) {
    return Unchecked.get(() -> process.waitFor(seconds, TimeUnit.SECONDS));
  }
}
