package io.github.repeatguard.benchmarks;

import io.github.repeatguard.Key;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The time to make a key, and that of the usual recipe: JSON with sorted maps, then MD5. */
@State(Scope.Benchmark)
public class KeyBenchmark {
  private static final ObjectWriter JSON =
      new JsonMapper().writer().with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /** What a key is made of. A large input names the small one that it must keep pace with. */
  public enum Input {
    THREE_STRINGS("three strings"),
    ORDER("a typical order"),
    GRAPH_1_MB("a 1 MB graph"),
    GRAPH_10_MB("a 10 MB graph"),
    MAP_1000("a map of 1,000 entries"),
    MAP_100000("a map of 100,000 entries");

    final String title;

    Input(String title) {
      this.title = title;
    }
  }

  /** Set by JMH. */
  @Param public Input input = Input.ORDER;

  private Object[] parts = {};

  /** Called by JMH. */
  public KeyBenchmark() {}

  /** Builds the input. */
  @Setup
  public void prepare() {
    parts =
        switch (input) {
          case THREE_STRINGS -> new Object[] {"user-48213", "cart-90210", "EUR"};
          case ORDER -> new Object[] {Order.typical()};
          case GRAPH_1_MB -> new Object[] {Order.withLines(10_000)};
          case GRAPH_10_MB -> new Object[] {Order.withLines(100_000)};
          case MAP_1000 -> new Object[] {map(1000)};
          case MAP_100000 -> new Object[] {map(100_000)};
        };
  }

  /** RepeatGuard's key. */
  @Benchmark
  public Key key() {
    return Key.of("checkout", parts);
  }

  /** The recipe's key. */
  @Benchmark
  public String recipe() throws NoSuchAlgorithmException {
    byte[] json = JSON.writeValueAsBytes(parts.length == 1 ? parts[0] : parts);
    return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(json));
  }

  private static Map<String, String> map(int entries) {
    return IntStream.range(1_000_000, 1_000_000 + entries)
        .boxed()
        .collect(Collectors.toMap(i -> "field-" + i, i -> "value-" + i));
  }
}
