package io.github.repeatguard;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProxyTest extends TwoNodes {
  interface Handler<T> {
    @RepeatGuarded
    int handle(T request, @KeyIgnore String trace);
  }

  interface Shop {
    @RepeatGuarded(window = " 1500 MS", lease = "PT1M")
    default int pay(String item) {
      return 0;
    }

    int pay(CharSequence item);

    @RepeatGuarded(replay = true, waitUpTo = "5s")
    long receipt(String item) throws IOException;

    @RepeatGuarded(replay = true)
    CompletableFuture<String> later();

    @RepeatGuarded(keyStrategy = ByPrefix.class)
    void ship(String id);

    int plain();
  }

  static final class ByPrefix implements KeyStrategy<String> {
    @Override
    public Key keyOf(String id) {
      return Key.id("ship", id.substring(0, 1));
    }
  }

  private final CompletableFuture<String> work = new CompletableFuture<>();
  private final IOException declined = new IOException();

  class Tea implements Shop {
    @Override
    @RepeatGuarded
    public int pay(CharSequence item) {
      return runs.incrementAndGet();
    }

    @Override
    public long receipt(String item) throws IOException {
      world.sleep(ofSeconds(1));
      if (item.isEmpty()) {
        throw declined;
      }
      return runs.incrementAndGet();
    }

    @Override
    public CompletableFuture<String> later() {
      return work;
    }

    @Override
    public void ship(String id) {}

    @Override
    public int plain() {
      return runs.incrementAndGet();
    }
  }

  class Coffee extends Tea {}

  abstract static class AnyHandler<T extends CharSequence> implements Handler<T> {}

  static final class TextHandler extends AnyHandler<String> {
    @Override
    public int handle(String request, String trace) {
      return 1;
    }
  }

  private final Shop here = a.proxy(Shop.class, new Tea());
  private final Shop there = b.proxy(Shop.class, new Tea());

  private static void assertRepeat(Runnable call) {
    assertThatThrownBy(call::run).isInstanceOf(RepeatException.class);
  }

  @Test
  void theKeyIsTheClassTheMethodAndTheArguments() {
    here.pay("tea");
    assertRepeat(() -> there.pay("tea"));
    here.pay((String) null);
    assertRepeat(() -> there.pay((String) null));
    assertThat(there.pay((CharSequence) "tea")).isEqualTo(1);
    assertRepeat(() -> here.pay((CharSequence) "tea"));
    assertThat(b.proxy(Shop.class, new Coffee()).pay((CharSequence) "tea")).isEqualTo(2);
  }

  @Test
  void attributesChangeThePolicy() {
    here.pay("tea");
    assertThat(linkA.calls)
        .extracting(Link.Call::ttl)
        .containsExactly(ofSeconds(60), ofMillis(1500));
  }

  @Test
  void otherMethodsPassThrough() {
    assertThat(List.of(here.plain(), here.plain())).containsExactly(1, 2);
    assertThat(here).isNotEqualTo(there).isIn(Set.of(here));
    assertThat(linkA.calls).isEmpty();
  }

  @Test
  @SuppressWarnings("unchecked") // a class literal has no type argument
  void aGenericMethodInheritsTheAnnotationAndItsIgnoredParameter() {
    Handler<String> handler = a.proxy(Handler.class, new TextHandler());
    handler.handle("order", "trace-1");
    assertRepeat(() -> handler.handle("order", "trace-2"));
  }

  @Test
  @SuppressWarnings("unchecked") // a class literal has no type argument
  void aLambdaIsNamedByItsInterfaceAndABadArgumentByItsName() {
    Handler<Object> first = a.proxy(Handler.class, (Handler<Object>) (request, trace) -> 1);
    Handler<Object> second = b.proxy(Handler.class, (Handler<Object>) (request, trace) -> 2);
    first.handle("order", "");
    assertRepeat(() -> second.handle("order", ""));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> first.handle(List.of(new Object()), ""))
        .withMessageContaining("Handler.handle")
        .withMessageNotContaining("parts");
  }

  @Test
  void aRepeatWaitsForTheResult() throws IOException {
    world.after(MOMENT, () -> nodeB.start(() -> work.complete(String.valueOf(receipt(there)))));
    assertThat(here.receipt("tea")).isEqualTo(1);
    world.sleep(ofSeconds(1));
    assertThat(work).isCompletedWithValue("1");
  }

  @Test
  void aCheckedExceptionComesBackUnwrapped() {
    assertThatThrownBy(() -> here.receipt("")).isSameAs(declined);
    assertThatThrownBy(() -> there.receipt("")).isSameAs(declined);
  }

  @Test
  void aFutureHoldsTheKeyThroughACancelAndItsValueIsReplayed() {
    here.later().cancel(true);
    world.sleep(MOMENT);
    assertThatThrownBy(there::later).isInstanceOf(RepeatException.class);
    work.complete("first");
    world.sleep(MOMENT);
    assertThat(there.later()).isCompletedWithValue("first").isNotSameAs(work);
  }

  @Test
  void aStrategyMakesTheWholeKey() {
    here.ship("a1");
    assertRepeat(() -> there.ship("a2"));
    assertThat(b.inspect(Key.id("ship", "a"))).isPresent();
  }

  interface BadDuration {
    @RepeatGuarded(lease = "5")
    void bad();
  }

  interface BadStrategy {
    @RepeatGuarded(keyStrategy = ByPrefix.class)
    void bad(int id);
  }

  interface NoCodec {
    @RepeatGuarded(replay = true)
    List<String> bad();
  }

  interface PlainFuture {
    @RepeatGuarded
    Future<String> bad();
  }

  interface Streamed {
    @RepeatGuarded
    CompletableFuture<Stream<String>> bad();
  }

  interface Expression {
    @RepeatGuarded(id = "#id")
    void bad(String id);
  }

  interface Placeholder {
    @RepeatGuarded(name = "${job.name}")
    void bad();
  }

  interface Quiet {
    @RepeatGuarded(onRepeat = RepeatGuarded.OnRepeat.SKIP)
    void run();
  }

  @Test
  void aRepeatThatIsDoneCanBeSkipped() {
    Quiet quiet = a.proxy(Quiet.class, runs::incrementAndGet);
    quiet.run();
    quiet.run();
    assertThat(runs).hasValue(1);
  }

  static final class Unreachable implements Runnable {
    @Override
    public void run() {}

    @RepeatGuarded
    public void bad() {}
  }

  @Test
  void anAnnotationThatCannotTakeEffectFailsWhenTheProxyIsMade() {
    Map<String, Runnable> cases =
        Map.of(
            "lease = \"5\"", () -> a.proxy(BadDuration.class, () -> {}),
            "takes String, but would get Integer", () -> a.proxy(BadStrategy.class, id -> {}),
            "work of a Stream", () -> a.proxy(Streamed.class, () -> null),
            "id is a Spring expression", () -> a.proxy(Expression.class, id -> {}),
            "only Spring fills in", () -> a.proxy(Placeholder.class, () -> {}),
            "no codec", () -> a.proxy(NoCodec.class, List::of),
            "return a CompletableFuture", () -> a.proxy(PlainFuture.class, () -> work),
            "only the methods of an interface", () -> a.proxy(Runnable.class, new Unreachable()));
    cases.forEach(
        (reason, make) ->
            assertThatIllegalArgumentException()
                .isThrownBy(make::run)
                .withMessageContainingAll(".bad(", reason));
  }

  private static long receipt(Shop shop) {
    try {
      return shop.receipt("tea");
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
