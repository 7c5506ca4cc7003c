package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Ends this JVM's child processes and deletes its scratch files. The work is done by a shell that
 * waits for the end of its input, which comes even when the JVM is killed.
 */
final class Reaper {
  // Each line of input lists all live children, as SIGNAL:PID. A paused one must wake to obey.
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM
      while read -r line; do children=$line; done
      for child in $children; do kill -s "${child%:*}" "${child#*:}"; kill -s CONT "${child#*:}"; done
      for child in $children; do
        for try in 1 2 3 4 5 6 7 8 9 10; do kill -0 "${child#*:}" || break; sleep 0.1; done
      done
      rm -rf "$1" || { sleep 1; rm -rf "$1"; }
      """;

  static final Reaper INSTANCE = Unchecked.get(Reaper::new);

  private final Path root;
  private final Process shell;
  private final PrintStream input;
  private final Queue<Runnable> atExit = new ConcurrentLinkedQueue<>();

  // Guarded by this.
  private final Map<Long, String> children = new HashMap<>();

  private Reaper() throws Exception {
    root = Files.createTempDirectory("repeatguard-");
    // A server that runs as another user must be able to reach its own folder.
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx--x--x"));
    shell =
        new ProcessBuilder("sh", "-c", SCRIPT, "repeatguard-reaper", root.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    input = new PrintStream(shell.getOutputStream(), true, UTF_8);
    Runtime.getRuntime().addShutdownHook(new Thread(this::reap, "repeatguard-reaper"));
  }

  Path root() {
    return root;
  }

  void atExit(Runnable step) {
    atExit.add(step);
  }

  synchronized void watch(Process child, String signal) {
    children.put(child.pid(), signal + ":" + child.pid());
    input.println(String.join(" ", children.values()));
    var unused = child.onExit().thenRun(() -> forget(child));
  }

  /** The system may give the number of a dead child to a stranger. */
  private synchronized void forget(Process child) {
    children.remove(child.pid());
    input.println(String.join(" ", children.values()));
  }

  private void reap() {
    try {
      atExit.forEach(Runnable::run);
    } finally {
      input.close();
      Unchecked.run(() -> shell.waitFor(20, TimeUnit.SECONDS));
    }
  }
}
