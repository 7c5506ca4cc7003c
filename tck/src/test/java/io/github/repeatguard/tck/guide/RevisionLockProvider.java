package io.github.repeatguard.tck.guide;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.Step;
import io.github.repeatguard.spi.Step.Stored;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.spi.VersionedLockProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public final class RevisionLockProvider extends VersionedLockProvider<Long> {
  /** Stands for your store's client. Each call has a time-out, and no revision comes twice. */
  public interface Client {
    Optional<Stored<Long>> get(String key);

    /** Writes if the key has that revision, or no record for 0. Returns the new revision. */
    Optional<Long> putIf(String key, long revision, Entry entry, long expiresAt);

    boolean deleteIf(String key, long revision);

    /** Returns the revision of each record that has expired by the server's clock. */
    Map<String, Long> expired();

    long serverMillis();

    void close();
  }

  private final Client client;

  public RevisionLockProvider(Client client) {
    super(
        "my store",
        new Limits(/* maxInFlight= */ 32, /* maxCommands= */ 1, /* callerMaySend= */ false));
    this.client = client;
    // Rule 3.7: by revision, since the key may have a new holder by now.
    sweepEvery(Duration.ofSeconds(5), () -> client.expired().forEach(client::deleteIf));
  }

  @Override
  protected void run(List<Step<Long>> steps, long deadline) {
    for (Step<Long> step : steps) {
      try {
        switch (step.kind()) { // a refused write needs no report
          case READ -> step.found(client.get(step.key()).orElse(null));
          case INSERT -> write(step, 0);
          case UPDATE -> write(step, step.expected());
          case DELETE -> {
            if (client.deleteIf(step.key(), step.expected())) step.deleted();
          }
        }
      } catch (StoreException e) {
        step.fail(e);
      }
    }
  }

  private void write(Step<Long> step, long revision) {
    client.putIf(step.key(), revision, step.entry(), step.expiresAt()).ifPresent(step::wrote);
  }

  @Override
  protected long serverMillis(long deadline) {
    return client.serverMillis();
  }

  @Override
  protected void closeClient() {
    client.close();
  }
}
