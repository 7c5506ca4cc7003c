package io.github.repeatguard;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Link.Fate;
import io.github.repeatguard.Outcome.AlreadyDone;
import io.github.repeatguard.Outcome.InDoubt;
import io.github.repeatguard.Outcome.Ran;
import io.github.repeatguard.Outcome.Replayed;
import io.github.repeatguard.Transactions.End;
import io.github.repeatguard.spi.InMemoryLockProvider;
import io.github.repeatguard.spi.StoreException;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One seeded story of three guards that pay through transactions or at most once, while the store,
 * the connections, the commits and the holders fail. It checks that no payment is made twice, that
 * none is called done without being made, and that none is in doubt for no reason.
 */
final class PaymentSchedule {
  /** Where a payment's side effect lies, and how its key is tied to it. */
  enum Style {
    /** In a transaction on the store's database that the caller names. */
    WITHIN,
    /** In such a transaction, which a manager reports. */
    JOINED,
    /** In a transaction on another system, around the call. */
    FOLLOWED,
    /** In a transaction on another system, inside the action. */
    WATCHED,
    /** In no transaction. */
    AT_MOST_ONCE
  }

  private static final int LEASE_MILLIS = 900;
  private static final Duration FOREVER = ofDays(1);
  private static final List<String> IDS = List.of("a", "b", "c");

  private final Random random;
  private final Style style;
  private final Map<String, Integer> seen;
  private final World world = new World();
  private final InMemoryLockProvider store = new InMemoryLockProvider(world.clock());
  private final FakeDatabase database = new FakeDatabase(store, world);

  /** Whether every key also takes a lease, as it does for a failure that is to be kept. */
  private final boolean leased;

  /** The receipts of the payments that have been made, by id. */
  private final Map<String, List<String>> ledger = new HashMap<>();

  /** How many calls may yet make each payment. */
  private final Map<String, Integer> underWay = new HashMap<>();

  /** The ids for which some call failed after a commit, so that a doubt has a reason. */
  private final Set<String> failedAfterCommit = new HashSet<>();

  private static final ThreadLocal<Call> CALL = new ThreadLocal<>();
  private int receipts;

  PaymentSchedule(long seed, Style style, Map<String, Integer> seen) {
    this.random = new Random(new java.util.SplittableRandom(seed).nextLong());
    this.style = style;
    this.seen = seen;
    this.leased = random.nextBoolean();
    store.close(); // nothing here needs its sweeper
  }

  void play() {
    for (int n = 0; n < 3; n++) {
      World.Node node = world.new Node(random.nextInt(7200) * 1_000_000L);
      Link link = new Link(world, node, database);
      RepeatGuard guard =
          RepeatGuard.builder()
              .provider(database.client(link))
              .transactions(new Manager())
              .policy(p -> p.withLease(ofMillis(LEASE_MILLIS)).withWindow(ofSeconds(60)))
              .policy(p -> leased ? p.withKeepOnFailure(failure -> false) : p)
              .build(node);
      long cutAt = upTo(4000).toNanos();
      Duration cutFor = List.of(Duration.ZERO, upTo(1500), FOREVER).get(random.nextInt(3));
      link.fate =
          call ->
              world.now() >= cutAt && world.now() < cutAt + cutFor.toNanos()
                  ? Fate.silent(upTo(2000))
                  : Fate.random(random, 60, LEASE_MILLIS);
      if (random.nextBoolean()) {
        world.after(upTo(3000), () -> node.pause(upTo(2 * LEASE_MILLIS)));
      }
      for (int i = 0; i < 4; i++) {
        world.after(upTo(5000), () -> node.start(() -> new Call(node, guard).make()));
      }
    }
    world.sleep(FOREVER);
    assertThat(world.threads()).as("threads that hang").isZero();
  }

  private boolean isOnTheStore() {
    return style == Style.WITHIN || style == Style.JOINED;
  }

  private void pay(String id, String receipt) {
    ledger.computeIfAbsent(id, first -> new ArrayList<>()).add(receipt);
    assertThat(ledger.get(id)).as("the payments of " + id).hasSize(1);
  }

  private void count(String event) {
    seen.merge(event, 1, Integer::sum);
  }

  private Duration upTo(int millis) {
    return ofMillis(random.nextInt(millis + 1));
  }

  /** One request, on one thread, with its transaction. */
  private final class Call {
    final World.Node node;
    final RepeatGuard guard;
    final List<Runnable> beforeCommit = new ArrayList<>();
    final List<Consumer<End>> afterEnd = new ArrayList<>();
    final Map<String, String> written = new HashMap<>();
    final List<String> started = new ArrayList<>();
    FakeDatabase.Transaction transaction;

    Call(World.Node node, RepeatGuard guard) {
      this.node = node;
      Duration wait = random.nextInt(3) == 0 ? upTo(500) : Duration.ZERO;
      this.guard =
          guard.with(p -> p.withWaitUpTo(wait).withAtMostOnce(style == Style.AT_MOST_ONCE));
    }

    void make() {
      CALL.set(this);
      boolean enclosed = isOnTheStore() || style == Style.FOLLOWED;
      if (enclosed) {
        begin();
      }
      boolean commit = random.nextInt(5) > 0;
      try {
        RepeatGuard view = style == Style.WITHIN ? guard.within(transaction.connection) : guard;
        if (random.nextInt(4) == 0) {
          payAll(view);
        } else {
          payOne(view);
        }
      } catch (StoreException e) {
        count("StoreException");
        commit = false;
      } catch (IOException e) {
        // As Spring does for a checked exception, it may commit all the same.
        commit = random.nextBoolean();
        if (commit) {
          failedAfterCommit.addAll(started);
        }
      }
      if (enclosed) {
        end(commit);
      }
      CALL.remove();
    }

    void payOne(RepeatGuard view) throws IOException {
      String id = IDS.get(random.nextInt(2));
      Key key = Key.id("pay", id).withFingerprint(id);
      Action<String, IOException> action = () -> work(List.of(id));
      boolean recovers = style == Style.AT_MOST_ONCE && random.nextBoolean();
      check(
          id,
          recovers
              ? view.tryRun(key, Codec.string(), action, () -> recover(id))
              : view.tryRun(key, Codec.string(), action));
    }

    void payAll(RepeatGuard view) throws IOException {
      List<String> ids = new ArrayList<>(IDS);
      Collections.shuffle(ids, random);
      List<Outcome<Void>> outcomes =
          view.tryRunAll(KeyStrategy.id("pay", id -> id), ids, this::work);
      for (int i = 0; i < ids.size(); i++) {
        check(ids.get(i), outcomes.get(i));
      }
      count("batch");
    }

    void check(String id, Outcome<?> outcome) {
      count(outcome.getClass().getSimpleName());
      List<String> paid = ledger.getOrDefault(id, List.of());
      if (outcome instanceof Replayed<?> replay) {
        assertThat(paid).as("the receipt of a replay").containsExactly((String) replay.value());
      } else if (outcome instanceof AlreadyDone
          || (outcome instanceof Ran<?> ran && ran.confirmed())) {
        assertThat(paid).as("the payments of a key that is done").hasSize(1);
      } else if (outcome instanceof InDoubt && isOnTheStore() && !leased) {
        assertThat(failedAfterCommit).as("the reasons for a doubt").contains(id);
      }
    }

    /** Only a payment that nobody is still making can be said not to exist. */
    Optional<String> recover(String id) throws IOException {
      Optional<String> found = ledger.getOrDefault(id, List.of()).stream().findAny();
      if (found.isEmpty() && underWay.getOrDefault(id, 0) > 0) {
        throw new IOException("cannot tell yet");
      }

      count(found.isEmpty() ? "recovered nothing" : "recovered");
      return found;
    }

    String work(List<String> ids) throws IOException {
      String receipt = String.valueOf(receipts++);
      started.addAll(ids);
      ids.forEach(id -> underWay.merge(id, 1, Integer::sum));
      if (style == Style.WATCHED) {
        begin();
      }
      node.sleep(upTo(random.nextBoolean() ? 50 : 2 * LEASE_MILLIS).toNanos());
      boolean landed = random.nextInt(6) > 0;
      for (String id : ids) {
        if (landed && transaction != null) {
          written.put(id, receipt);
        } else if (landed) {
          pay(id, receipt);
        }
        underWay.merge(id, -1, Integer::sum);
      }
      if ((style == Style.WATCHED && !end(true)) || !landed || random.nextInt(5) == 0) {
        throw new IOException("timed out");
      }
      return receipt;
    }

    void begin() {
      FakeDatabase.Transaction begun = database.begin();
      transaction = begun;
      if (random.nextInt(6) == 0) {
        world.after(upTo(LEASE_MILLIS), begun::rollback);
      }
    }

    /** Returns whether the caller heard that it committed. */
    boolean end(boolean commit) {
      boolean sent = false;
      try {
        if (commit) {
          beforeCommit.forEach(Runnable::run);
          sent = true;
        }
      } catch (StoreException e) {
        count("commit prevented");
      }
      node.sleep(upTo(random.nextInt(4) == 0 ? 2 * LEASE_MILLIS : 10).toNanos());
      boolean committed = sent && transaction.commit();
      transaction.rollback();
      if (committed) {
        written.forEach(PaymentSchedule.this::pay);
      }
      transaction = null;
      End end =
          !sent
              ? End.ROLLED_BACK
              : committed && random.nextInt(4) > 0 ? End.COMMITTED : End.UNKNOWN;
      count(end.name());
      // A holder that dies here tells nobody, and stops renewing.
      if (random.nextInt(10) == 0) {
        node.pause(ofSeconds(10));
        node.sleep(1);
      }
      afterEnd.forEach(ended -> ended.accept(end));
      return end == End.COMMITTED;
    }
  }

  private final class Manager implements Transactions {
    @Override
    public boolean afterEnd(Consumer<End> ended) {
      return current() != null && CALL.get().afterEnd.add(ended);
    }

    @Override
    public void beforeCommit(Runnable step) {
      CALL.get().beforeCommit.add(step);
    }

    @Override
    public Object current() {
      return CALL.get().transaction;
    }

    @Override
    public Connection connection() {
      return style == Style.JOINED ? CALL.get().transaction.connection : null;
    }

    @Override
    public Watch watch(Runnable beforeCommit, Consumer<End> ended) {
      CALL.get().beforeCommit.add(beforeCommit);
      CALL.get().afterEnd.add(ended);
      return () -> {};
    }
  }
}
