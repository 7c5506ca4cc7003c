package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The primary that Sentinel names. */
final class SentinelTopology extends DiscoveredTopology<Node> {
  private final List<Node> sentinels;
  private final String primaryName;

  SentinelTopology(List<Node> sentinels, String primaryName, Function<Address, Pool> pools) {
    super(pools);
    this.sentinels = sentinels;
    this.primaryName = primaryName;
  }

  @Override
  public Node primaryOf(String key) throws IOException {
    return view();
  }

  @Override
  public List<Node> primaries() throws IOException {
    return List.of(view());
  }

  /** A deposed primary takes writes until Sentinel gets round to telling it. */
  @Override
  public boolean needsPolling() {
    return true;
  }

  @Override
  List<Node> informants(@Nullable Node last) {
    return sentinels;
  }

  @Override
  Node ask(Node sentinel) throws IOException {
    Request request = Request.of(Request.Verb.SENTINEL, "GET-MASTER-ADDR-BY-NAME", primaryName);
    Object reply = sentinel.ask(List.of(request)).get(0);
    if (reply instanceof List<?> address && address.size() == 2) {
      String host = new String((byte[]) address.get(0), UTF_8);
      return node(new Address(host, Integer.parseInt(new String((byte[]) address.get(1), UTF_8))));
    }
    if (reply instanceof Wire.ErrorReply error) {
      throw new IOException(
          error.text().startsWith("NOAUTH")
              ? "it wants a login. Set the URL's option sentinel-password, or spring.data.redis.sentinel.password."
              : error.text());
    }
    throw new IOException(
        "it watches no primary named "
            + primaryName
            + ". Check the URL's path, or spring.data.redis.sentinel.master.");
  }

  @Override
  public void close() {
    super.close();
    sentinels.forEach(sentinel -> sentinel.pool.close());
  }
}
