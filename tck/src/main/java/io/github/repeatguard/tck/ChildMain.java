package io.github.repeatguard.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Claim;
import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.spi.Command.Kind;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The program of a {@link Child}. It ends with its input, so it never outlives its parent. */
final class ChildMain {
  static final String ANSWERED = "answered";
  static final String STORE_FAILED = "store-failed";
  static final int RACING_THREADS = 16;

  private final ExecutorService threads = Executors.newCachedThreadPool(Session.DAEMONS);
  private volatile @Nullable LockProvider provider;

  private ChildMain() {}

  public static void main(String[] arguments) throws IOException {
    new ChildMain().serve();
    System.exit(0);
  }

  static Key raceKey(int index) {
    return Key.of("race", index);
  }

  private void serve() throws IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      List<String> words = Wire.words(line);
      threads.execute(() -> reply(words.get(0), words.get(1), words.subList(2, words.size())));
    }
    Link.spawn(
        () -> {
          Thread.sleep(5_000);
          Runtime.getRuntime().halt(0);
        });
    if (provider != null) {
      Trial.closeQuietly(provider);
    }
  }

  private void reply(String id, String command, List<String> arguments) {
    List<String> words = new ArrayList<>(List.of(ANSWERED));
    try {
      words.addAll(perform(command, arguments));
    } catch (Throwable e) {
      words = List.of(e instanceof StoreException ? STORE_FAILED : "threw", e.toString());
    }
    // One write, so that no log line lands in the middle of it.
    System.out.writeBytes((Wire.line(id, words) + "\n").getBytes(UTF_8));
    System.out.flush();
  }

  private List<String> perform(String command, List<String> words) throws Exception {
    return switch (command) {
      case "open" -> {
        provider = Providers.connected(Providers.open(words.get(0), words.get(1)));
        yield List.of();
      }
      case "clock" -> List.of(Long.toString(System.currentTimeMillis()));
      case "call" -> List.of(call(words));
      case "claim" -> List.of(claim(words));
      case "race" ->
          race(words.get(0), Integer.parseInt(words.get(1)), Integer.parseInt(words.get(2)));
      default -> throw new IllegalArgumentException("unknown command " + command);
    };
  }

  private String call(List<String> words) {
    Call.Request request =
        new Call.Request(
            Kind.valueOf(words.get(0)),
            words.get(1),
            words.get(2),
            Wire.entry(words.get(3)),
            Duration.parse(words.get(4)));
    Object answer = Client.answer(requireNonNull(provider), request);
    return answer instanceof Entry entry ? Wire.word(entry) : answer.toString();
  }

  /** Holds and renews a key until this JVM is killed: namespace, index, lease and at-most-once. */
  private String claim(List<String> words) {
    RepeatGuard guard =
        Trial.guard(requireNonNull(provider), words.get(0))
            .with(policy -> policy.withLease(Duration.parse(words.get(2))))
            .with(policy -> policy.withAtMostOnce(Boolean.parseBoolean(words.get(3))));
    Key key = raceKey(Integer.parseInt(words.get(1)));
    return Boolean.toString(guard.tryAcquire(key) instanceof Claim);
  }

  /** Has two threads try each key of a range, and returns a key's index for each run. */
  private List<String> race(String namespace, int from, int to) throws Exception {
    Queue<String> runs = new ConcurrentLinkedQueue<>();
    AtomicInteger tries = new AtomicInteger(2 * from);
    try (RepeatGuard guard = Trial.guard(requireNonNull(provider), namespace)) {
      Callable<Boolean> racer =
          () -> {
            for (int i = tries.getAndIncrement(); i < 2 * to; i = tries.getAndIncrement()) {
              String index = Integer.toString(i / 2);
              var unused = guard.tryRun(raceKey(i / 2), () -> runs.add(index));
            }
            return true;
          };
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(RACING_THREADS, racer))) {
        Trial.result(done);
      }
    }
    return List.copyOf(runs);
  }
}
