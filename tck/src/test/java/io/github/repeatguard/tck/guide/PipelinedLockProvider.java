package io.github.repeatguard.tck.guide;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.GroupingLockProvider;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

public final class PipelinedLockProvider extends GroupingLockProvider {
  /** Stands for your store's client. Each reply is the live entry after one atomic command. */
  public interface Pipeline {
    Future<Optional<Entry>> putIfFree(String key, Entry entry, long ttlMillis);

    Future<Optional<Entry>> putIfToken(String key, String token, Entry next, long ttlMillis);

    Future<Optional<Entry>> deleteIfToken(String key, String token);

    Future<Optional<Entry>> get(String key);

    /** Sends the commands so far in one round trip. */
    void flush() throws IOException;
  }

  public interface Client {
    Pipeline newPipeline();

    void close();
  }

  private final Client client;

  public PipelinedLockProvider(Client client) {
    super(
        "my store",
        new Limits(/* maxInFlight= */ 4, /* maxCommands= */ 256, /* callerMaySend= */ false));
    this.client = client;
  }

  @Override
  protected void send(List<Command> batch) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(5);
    Pipeline pipeline = client.newPipeline();
    List<Future<Optional<Entry>>> replies = batch.stream().map(c -> add(pipeline, c)).toList();
    pipeline.flush();
    for (int i = 0; i < batch.size(); i++) {
      try {
        answer(batch.get(i), replies.get(i).get(deadline - System.nanoTime(), NANOSECONDS));
      } catch (ExecutionException e) {
        batch.get(i).fail(e.getCause()); // rule 1.7: the other commands go on
      }
    }
  }

  @Override
  protected void closeClient() {
    client.close();
  }

  private static Future<Optional<Entry>> add(Pipeline pipeline, Command c) {
    return switch (c.kind()) {
      case ACQUIRE -> pipeline.putIfFree(c.key(), c.entry(), c.ttlMillis());
      case REPLACE -> pipeline.putIfToken(c.key(), c.token(), c.entry(), c.ttlMillis());
      case RELEASE -> pipeline.deleteIfToken(c.key(), c.token());
      case READ -> pipeline.get(c.key());
    };
  }

  private static void answer(Command c, Optional<Entry> live) {
    switch (c.kind()) {
      case ACQUIRE, READ -> c.answerLive(live.orElse(null));
      case REPLACE ->
          c.answerApplied(live.map(Entry::token).equals(Optional.of(c.entry().token())));
      case RELEASE -> c.answerApplied(true);
    }
  }
}
