package io.github.repeatguard.tck;

import io.github.repeatguard.spi.LockProvider;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Checks a provider against every rule of the contract, and the guard on top of it.
 *
 * <p>A subclass writes {@link #newProvider}. The other hooks are optional, and a case that needs an
 * absent one is reported as not checked, never as passed. Hooks are called from many threads at
 * once.
 *
 * <p>Cases overlap, on random keys that start with {@code tck-}. They stop no server, and what they
 * leave behind expires within ten minutes. The system property {@code repeatguard.tck.rules} picks
 * rules or groups of them, as in {@code 1.3,5,G}.
 */
public abstract class LockProviderTck {
  static final Duration EXPIRY_SLACK = Duration.ofMillis(250);
  static final Duration PURGE_TIME = Duration.ofMinutes(1);

  /**
   * A client of the store that an application owns.
   *
   * @param newProvider returns a new provider that borrows the client, on each call
   * @param client is closed when the case is over
   */
  public record BorrowedClient(Callable<LockProvider> newProvider, AutoCloseable client) {}

  /** Creates a test that has touched no store yet. */
  protected LockProviderTck() {}

  /** Returns a new client of the same store, on each call. The TCK closes it. */
  protected abstract LockProvider newProvider() throws Exception;

  /**
   * Returns the store's URL, from which a {@link io.github.repeatguard.spi.LockProviderFactory} on
   * the class path builds providers in child JVMs (rules 1.3, 3.3, 3.5). If it names one address,
   * it also serves for {@link #storeAddress} and {@link #newProviderVia}.
   */
  protected Optional<String> url() {
    return Optional.empty();
  }

  /** Returns the factory's name, which is needed only if several accept the {@link #url}. */
  protected Optional<String> providerName() {
    return Optional.empty();
  }

  /**
   * Returns the TCP address that the {@link FaultProxy} stands in front of (rules 1.6, 3.2, 3.7 and
   * 5.1 to 5.3). By default it is the one in the {@link #url}.
   */
  protected Optional<InetSocketAddress> storeAddress() {
    return url().flatMap(UrlAddress::in).map(UrlAddress::address);
  }

  /**
   * Returns a new client that reaches the store through {@code proxy} alone, also when it
   * reconnects. By default it is built from the {@link #url}, with the address replaced. The proxy
   * may be refusing connections at the time.
   */
  protected LockProvider newProviderVia(InetSocketAddress proxy) throws Exception {
    UrlAddress address =
        url().flatMap(UrlAddress::in).orElseThrow(() -> NotChecked.without("newProviderVia()"));
    return Providers.open(address.urlVia(proxy), providerName().orElse(""));
  }

  /**
   * Counts the keys that start with {@code keyPrefix} and still take up room in the store, expired
   * and released ones included (rule 3.6). It must look past the provider and remove nothing. The
   * prefix has only letters, digits, {@code -} and {@code :}.
   */
  protected OptionalLong storedEntries(String keyPrefix) throws Exception {
    return OptionalLong.empty();
  }

  /** Opens a client as an application would, for providers to borrow (rule 5.5). */
  protected Optional<BorrowedClient> borrowedClient() throws Exception {
    return Optional.empty();
  }

  /**
   * Makes the store fail an {@code acquire} of this free key alone, to show that the calls grouped
   * with it are unharmed (rule 1.7). A value of the wrong type or a table constraint will do. Not
   * every store allows it, so {@link #requireEveryRule} does not ask for this hook.
   *
   * @return what undoes the damage
   */
  protected Optional<AutoCloseable> breakKey(String key) throws Exception {
    return Optional.empty();
  }

  /**
   * Makes writes to this key wait, as a row lock does, to show that other keys go on (rule 1.7).
   * The key has a live entry. Not every store allows it, so {@link #requireEveryRule} does not ask
   * for this hook.
   *
   * @return what lets the writes through
   */
  protected Optional<AutoCloseable> blockKey(String key) throws Exception {
    return Optional.empty();
  }

  /**
   * Opens a connection to the store's database, as an application would, for a {@link
   * io.github.repeatguard.spi.JoinableLockProvider} to write in (rules 6.1 to 6.7). The TCK sets
   * its isolation level, runs no SQL of its own on it, and closes it.
   */
  protected Optional<Connection> newConnection() throws Exception {
    return Optional.empty();
  }

  /**
   * Like {@link #newConnection}, to another database of the same kind, which the provider must
   * refuse to join (rule 6.1). It should have a table like the store's.
   */
  protected Optional<Connection> newConnectionElsewhere() throws Exception {
    return Optional.empty();
  }

  /** Returns how long after its TTL an entry may still be seen. The report shows a wider one. */
  protected Duration expirySlack() {
    return EXPIRY_SLACK;
  }

  /** Returns how long a dead entry may take up room. The report shows a longer one. */
  protected Duration purgeTime() {
    return PURGE_TIME;
  }

  /** Returns the options of child JVMs: by default this JVM's {@code -D} and {@code --add} ones. */
  protected List<String> childJvmOptions() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("-D") || option.startsWith("--add-"))
        .toList();
  }

  /**
   * Returns whether a case that could not be checked fails. That leaves out {@link #breakKey},
   * {@link #blockKey}, virtual threads on a JDK that has none, and the step-by-step races of a
   * store with no address.
   */
  protected boolean requireEveryRule() {
    return false;
  }

  /** Runs the cases, prints a line for each rule, and returns a test for each case. */
  @TestFactory
  public final Stream<DynamicTest> contract() throws Exception {
    Report report = Session.run(this, Rule.select(System.getProperty("repeatguard.tck.rules", "")));
    System.out.println(getClass().getName() + System.lineSeparator() + report);
    return report.verdicts().stream()
        .map(verdict -> DynamicTest.dynamicTest(verdict.check().name(), () -> announce(verdict)));
  }

  final void announce(Verdict verdict) {
    if (verdict.fails(requireEveryRule())) {
      throw new AssertionError(verdict.message(), verdict.cause());
    }
    Assumptions.assumeTrue(verdict.status() == Verdict.Status.PASSED, verdict.message());
  }
}
