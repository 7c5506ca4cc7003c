package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Another JVM that runs {@link ChildMain}, seen as a provider. Many threads may ask it at once. */
final class Child implements LockProvider {
  private static final int LINES_KEPT = 30;

  private final Process process;
  private final PrintStream requests;
  private final Map<String, CompletableFuture<List<String>>> pending = new ConcurrentHashMap<>();
  private final Queue<String> output = new ConcurrentLinkedQueue<>();
  private volatile boolean ended;

  private Child(Process process) {
    this.process = process;
    this.requests = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /** Returns a child whose provider has answered. */
  static Child start(LockProviderTck subject, List<String> options, Map<String, String> environment)
      throws IOException {
    String url = subject.url().orElseThrow(() -> NotChecked.without("url()"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of("-Xms32m", "-Xmx512m"));
    command.addAll(subject.childJvmOptions());
    command.addAll(options);
    command.add(ChildMain.class.getName());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().putAll(environment);
    Child child = new Child(builder.start());
    Link.spawn(child::listen);
    try {
      // A command line is public, and the URL may hold a password.
      child.ask("open", url, subject.providerName().orElse(""));
      return child;
    } catch (RuntimeException e) {
      child.close();
      throw new IllegalStateException("A child JVM could not use the store: " + e.getMessage(), e);
    }
  }

  List<String> ask(Object... words) {
    String id = Trial.token();
    CompletableFuture<List<String>> reply = new CompletableFuture<>();
    pending.put(id, reply);
    requests.println(Wire.line(id, Arrays.stream(words).map(String::valueOf).toList()));
    if (ended) {
      failPending();
    }
    try {
      return reply.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while asking a child JVM", e);
    }
  }

  @Override
  public Entry acquire(String key, Entry entry, Duration ttl) {
    return Wire.entry(call(Kind.ACQUIRE, key, "", Wire.word(entry), ttl));
  }

  @Override
  public boolean replace(String key, String token, Entry next, Duration ttl) {
    return Boolean.parseBoolean(call(Kind.REPLACE, key, token, Wire.word(next), ttl));
  }

  @Override
  public void release(String key, String token) {
    call(Kind.RELEASE, key, token, ":", Duration.ZERO);
  }

  @Override
  public Optional<Entry> read(String key) {
    return Optional.of(call(Kind.READ, key, "", ":", Duration.ZERO))
        .filter(live -> !live.equals(Call.FREE))
        .map(Wire::entry);
  }

  /** Ends the JVM with no chance to clean up, and waits until it is dead. */
  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  /** Lets the JVM close its provider and exit, and kills it if it does not. */
  @Override
  public void close() {
    dismiss();
    try {
      if (!process.waitFor(10, TimeUnit.SECONDS)) {
        kill();
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
      Thread.currentThread().interrupt();
    }
  }

  void dismiss() {
    requests.close();
  }

  private String call(Kind kind, String key, String token, String entry, Duration ttl) {
    return ask("call", kind, key, token, entry, ttl).get(0);
  }

  private void listen() throws IOException {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        List<String> words = Wire.words(line);
        if (words.isEmpty()) {
          output.add(line);
          if (output.size() > LINES_KEPT) {
            output.remove();
          }
        } else {
          answer(words);
        }
      }
    } finally {
      ended = true;
      failPending();
    }
  }

  private void answer(List<String> words) {
    CompletableFuture<List<String>> reply = pending.remove(words.get(0));
    if (reply != null) {
      switch (words.get(1)) {
        case ChildMain.ANSWERED -> reply.complete(words.subList(2, words.size()));
        case ChildMain.STORE_FAILED ->
            reply.completeExceptionally(new StoreException(words.get(2)));
        default -> reply.completeExceptionally(new IllegalStateException(words.get(2)));
      }
    }
  }

  private void failPending() {
    String last = output.stream().map(line -> "\n  " + line).collect(joining());
    RuntimeException gone = new IllegalStateException("the child JVM has ended" + last);
    pending.values().forEach(reply -> reply.completeExceptionally(gone));
  }
}
