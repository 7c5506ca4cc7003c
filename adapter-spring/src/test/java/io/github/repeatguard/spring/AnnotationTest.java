package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.testsupport.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.Ordered;
import org.springframework.messaging.support.GenericMessage;

class AnnotationTest {
  enum Size {
    SMALL,
    LARGE
  }

  static class Cart {
    final List<String> items = new ArrayList<>();
    Size size = Size.SMALL;
  }

  interface Payments {
    @RepeatGuarded
    void pay(String order, @KeyIgnore long sentAt);
  }

  interface Handler<T> {
    @RepeatGuarded(replay = true)
    T handle(T command);
  }

  abstract static class Base {
    @RepeatGuarded
    public void inherited(String order) {}

    @RepeatGuarded
    public void overridden(String order) {}

    public void pay(String order, long sentAt) {}
  }

  static class Shop extends Base implements Payments, Handler<String> {
    @Override
    public void overridden(String order) {}

    @Override
    public String handle(String command) {
      return command + UUID.randomUUID();
    }

    @RepeatGuarded
    public void add(int amount) {}

    @RepeatGuarded
    public void add(long amount) {}

    public void add(String unguarded) {}

    @RepeatGuarded
    public void checkout(Cart cart) {
      cart.items.clear();
    }

    @RepeatGuarded
    public void fail(@KeyIgnore IOException failure) throws IOException {
      throw failure;
    }

    @RepeatGuarded
    public CompletableFuture<String> later(@KeyIgnore CompletableFuture<String> work) {
      return work;
    }

    @RepeatGuarded
    public void receive(Object message) {}

    @RepeatGuarded(keyStrategy = ById.class)
    public void ship(Parcel parcel) {}
  }

  static class OtherShop {
    @RepeatGuarded
    public void add(int amount) {}
  }

  record Parcel(String id, String address) {}

  record Prefix(String text) {}

  record ById(Prefix prefix) implements KeyStrategy<Parcel> {
    @Override
    public Key keyOf(Parcel parcel) {
      return Key.id(prefix.text(), parcel.id()).withFingerprint(parcel);
    }
  }

  private static final ApplicationContextRunner SHOP =
      IN_MEMORY.withBean(Shop.class).withBean(Prefix.class, "ship");

  @Test
  void appliesFromAnInterfaceASuperclassAndAGenericMethod() {
    SHOP.run(
        context -> {
          Shop shop = context.getBean(Shop.class);
          shop.pay("a", 1);
          assertRepeat(() -> shop.pay("a", 2));
          shop.inherited("a");
          assertRepeat(() -> shop.inherited("a"));
          shop.overridden("a");
          assertRepeat(() -> shop.overridden("a"));
          Handler<String> erased = shop;
          assertThat(erased.handle("a")).isEqualTo(shop.handle("a")).isNotEqualTo(shop.handle("b"));
        });
  }

  static class Echo implements Handler<String> {
    @Override
    public String handle(String command) {
      return command + UUID.randomUUID();
    }
  }

  @Test
  void appliesThroughAnInterfaceProxyAndToALambda() {
    IN_MEMORY
        .withPropertyValues("spring.aop.proxy-target-class=false")
        .withBean(Echo.class)
        .withBean(Payments.class, () -> (order, sentAt) -> {})
        .run(
            context -> {
              Handler<String> echo = handlerIn(context);
              assertThat(AopUtils.isJdkDynamicProxy(echo)).isTrue();
              assertThat(echo.handle("a")).isEqualTo(echo.handle("a"));
              context.getBean(Payments.class).pay("a", 1);
              assertRepeat(() -> context.getBean(Payments.class).pay("a", 2));
            });
  }

  @Test
  void anotherInstanceHasTheSameKeysWhateverItsKindOfProxy() {
    ApplicationContextRunner instance =
        Contexts.WITHOUT_STORE
            .withPropertyValues(
                "repeatguard.provider=redis",
                "repeatguard.url=" + Store.REDIS.url(),
                "repeatguard.content-window=10m")
            .withBean(Echo.class);
    List<String> results = new ArrayList<>();
    for (boolean byClass : List.of(true, false)) {
      instance
          .withPropertyValues("spring.aop.proxy-target-class=" + byClass)
          .run(context -> results.add(handlerIn(context).handle("a")));
    }
    assertThat(results).containsExactly(results.get(0), results.get(0));
  }

  @Test
  void appliesToAProxyWithNoTargetSuchAsARepository() {
    MethodInterceptor client =
        call -> AopUtils.isToStringMethod(call.getMethod()) ? "client" : null;
    IN_MEMORY
        .withBean(Payments.class, () -> ProxyFactory.getProxy(Payments.class, client))
        .run(
            context -> {
              context.getBean(Payments.class).pay("a", 1);
              assertRepeat(() -> context.getBean(Payments.class).pay("a", 2));
            });
  }

  @Test
  void methodsOfOneNameHaveDifferentKeys() {
    SHOP.withBean(OtherShop.class)
        .run(
            context -> {
              Shop shop = context.getBean(Shop.class);
              shop.add(1);
              shop.add(1L);
              context.getBean(OtherShop.class).add(1);
              shop.add("1");
              shop.add("1");
              assertRepeat(() -> shop.add(1));
              assertRepeat(() -> shop.add(1L));
            });
  }

  @Test
  void theKeyThatWasTakenIsSettledThoughTheMethodChangesItsArgument() {
    SHOP.run(
        context -> {
          Shop shop = context.getBean(Shop.class);
          shop.checkout(cartOf("tea", Size.SMALL));
          assertRepeat(() -> shop.checkout(cartOf("tea", Size.SMALL)));
          shop.checkout(cartOf("tea", Size.LARGE));
          shop.checkout(new Cart());
        });
  }

  @Test
  void aCheckedExceptionArrivesUnwrappedAndFreesTheKey() {
    SHOP.run(
        context -> {
          for (IOException failure : List.of(new IOException(), new IOException())) {
            assertThatThrownBy(() -> context.getBean(Shop.class).fail(failure)).isSameAs(failure);
          }
        });
  }

  @Test
  void aFutureHoldsTheKeyUntilItCompletes() {
    SHOP.run(
        context -> {
          Shop shop = context.getBean(Shop.class);
          CompletableFuture<String> work = new CompletableFuture<>();
          CompletableFuture<String> result = shop.later(work);
          assertThatThrownBy(() -> shop.later(work).join()).hasMessageContaining("running now");
          work.complete("paid");
          assertThat(result.join()).isEqualTo("paid");
          assertThatThrownBy(() -> shop.later(work).join())
              .hasMessageContaining("already been done");
        });
  }

  @Test
  void aKeyStrategyGetsBeansAndAMissingIdIsAnError() {
    SHOP.run(
        context -> {
          Shop shop = context.getBean(Shop.class);
          shop.ship(new Parcel("1", "Oslo"));
          assertThatThrownBy(() -> shop.ship(new Parcel("1", "Rome")))
              .hasMessageContaining("other content");
          assertThatThrownBy(() -> shop.ship(new Parcel(" ", "Rome")))
              .hasMessageContaining("id is null, blank");
        });
  }

  @Test
  void aRedeliveredMessageCountsByItsPayload() {
    SHOP.run(
        context -> {
          Shop shop = context.getBean(Shop.class);
          shop.receive(new GenericMessage<>("a"));
          shop.receive(new GenericMessage<>("b"));
          assertRepeat(() -> shop.receive(new GenericMessage<>("a")));
          shop.receive(MessageBuilder.withBody(new byte[1]).setDeliveryTag(1L).build());
          assertRepeat(
              () -> shop.receive(MessageBuilder.withBody(new byte[1]).setDeliveryTag(2L).build()));
        });
  }

  static class Circular extends OtherShop {
    @Autowired Circular self;

    public void addThroughSelf() {
      self.add(1);
    }
  }

  @Test
  void appliesToABeanThatInjectsItself() {
    IN_MEMORY
        .withAllowCircularReferences(true)
        .withBean(Circular.class)
        .run(
            context -> {
              context.getBean(Circular.class).addThroughSelf();
              assertRepeat(() -> context.getBean(Circular.class).add(1));
            });
  }

  @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
  static class Scoped extends OtherShop {}

  @Test
  void appliesToAScopedBean() {
    IN_MEMORY
        .withUserConfiguration(Scoped.class)
        .run(
            context -> {
              context.getBean(Scoped.class).add(1);
              assertRepeat(() -> context.getBean(Scoped.class).add(1));
            });
  }

  /** Takes hold of its beans at the point where Kafka's and RabbitMQ's listeners do. */
  static class Listeners implements BeanPostProcessor, Ordered {
    OtherShop listener;

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      if (bean instanceof OtherShop shop) {
        listener = shop;
      }
      return bean;
    }

    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE;
    }
  }

  @Test
  void appliesToAMessageListener() {
    IN_MEMORY
        .withBean(Listeners.class)
        .withBean(OtherShop.class)
        .run(
            context -> {
              context.getBean(Listeners.class).listener.add(1);
              assertRepeat(() -> context.getBean(Listeners.class).listener.add(1));
            });
  }

  @SuppressWarnings("unchecked") // the only handler is an Echo
  private static Handler<String> handlerIn(ApplicationContext context) {
    return context.getBean(Handler.class);
  }

  private static Cart cartOf(String item, Size size) {
    Cart cart = new Cart();
    cart.items.add(item);
    cart.size = size;
    return cart;
  }
}
