package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Another JVM on this one's class path, which is spoken to in lines of text. */
public final class ChildJvm implements AutoCloseable {
  private final String name;
  private final Path folder = Scratch.folder("jvm");
  private final Path errors = folder.resolve("stderr");
  private final ChildProcess child;
  private final PrintStream input;

  /** An empty element marks the end of the output. */
  private final BlockingQueue<Optional<String>> output = new LinkedBlockingQueue<>();

  private ChildJvm(Builder settings) {
    name = settings.main.getSimpleName();
    List<String> command = new ArrayList<>(List.of(Programs.ofJdk("java")));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(settings.options);
    command.add(settings.main.getName());
    command.addAll(settings.arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().putAll(settings.environment);
    child = new ChildProcess(builder, "KILL");
    input = new PrintStream(child.process().getOutputStream(), true, UTF_8);
    Thread reader = new Thread(this::readOutput, "output of " + name);
    reader.setDaemon(true);
    reader.start();
  }

  /** Starts the {@code main} method of a class. */
  public static ChildJvm start(Class<?> main, String... arguments) {
    return of(main, arguments).start();
  }

  /** Prepares to start the {@code main} method of a class. */
  public static Builder of(Class<?> main, String... arguments) {
    return new Builder(main, List.of(arguments));
  }

  /** Writes a line to the child's standard input. */
  public void send(String line) {
    input.println(line);
  }

  /** Returns the next line of standard output, or fails with the child's standard error. */
  public String nextLine(Duration timeout) {
    Optional<String> line =
        Unchecked.get(
            () ->
                Optional.ofNullable(output.poll(timeout.toMillis(), TimeUnit.MILLISECONDS))
                    .orElseThrow(() -> failure("printed nothing for " + timeout)));
    if (line.isEmpty()) {
      output.add(line);
      throw failure("ended early");
    }
    return line.get();
  }

  /** Waits for the child to end, and returns the lines of standard output not yet taken. */
  public List<String> remainingLines(Duration timeout) {
    awaitExit(timeout);
    List<String> lines = lines().toList();
    output.add(Optional.empty());
    return lines;
  }

  /** Returns the lines of standard output as they come, until the child ends. */
  public Stream<String> lines() {
    return Stream.generate(() -> Unchecked.get(output::take))
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow);
  }

  /** Waits for the child to end, and returns its exit status. */
  public int awaitExit(Duration timeout) {
    Process process = child.process();
    if (!Unchecked.get(() -> process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS))) {
      throw failure("still runs after " + timeout);
    }
    return process.exitValue();
  }

  /** Returns all standard error so far. */
  public String errors() {
    return ChildProcess.read(errors);
  }

  /** Returns the process id. */
  public long pid() {
    return child.process().pid();
  }

  /** Freezes the child, as a long garbage collection would, and waits until it stands still. */
  public void pause() {
    child.pause();
  }

  /** Lets a paused child go on. */
  public void resume() {
    child.resume();
  }

  /** Kills the child with no warning, and waits until it is gone. */
  public void kill() {
    child.kill();
  }

  @Override
  public void close() {
    kill();
    Scratch.delete(folder);
  }

  private void readOutput() {
    try (BufferedReader lines = child.process().inputReader(UTF_8)) {
      lines.lines().map(Optional::of).forEach(output::add);
    } catch (IOException | UncheckedIOException e) {
      System.getLogger(name).log(System.Logger.Level.DEBUG, "The child's output broke off", e);
    } finally {
      output.add(Optional.empty());
    }
  }

  private IllegalStateException failure(String what) {
    return new IllegalStateException(name + " (pid " + pid() + ") " + what + "\n" + errors());
  }

  /** The settings of a child. */
  public static final class Builder {
    private final Class<?> main;
    private final List<String> arguments;
    private final List<String> options = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();

    private Builder(Class<?> main, List<String> arguments) {
      this.main = main;
      this.arguments = arguments;
    }

    /** Adds options for the JVM, such as {@code -Dname=value}. */
    public Builder options(String... more) {
      options.addAll(List.of(more));
      return this;
    }

    /** Sets an environment variable. {@code CLASSPATH} replaces the class path. */
    public Builder environment(String name, String value) {
      environment.put(name, value);
      return this;
    }

    /** Starts a child. */
    public ChildJvm start() {
      return new ChildJvm(this);
    }
  }
}
