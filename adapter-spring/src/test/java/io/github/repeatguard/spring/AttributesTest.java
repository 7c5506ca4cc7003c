package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.IN_MEMORY;
import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static io.github.repeatguard.spring.Contexts.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.Outcome;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.TenantSource;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.server.ResponseStatusException;

class AttributesTest {
  public record Payment(
      String id, int amount, Optional<Payment> refundOf, Map<String, String> tags) {
    static Payment of(String id, int amount) {
      return new Payment(id, amount, Optional.empty(), Map.of("tag", "red"));
    }
  }

  static class Till {
    @RepeatGuarded(
        name = "${till.name:pay}",
        id = "${till.id:#payment.id}",
        window = "${till.window:}")
    public void pay(Payment payment, @KeyIgnore Runnable work) {
      work.run();
    }

    @RepeatGuarded(id = "#p0.id", onRepeat = OnRepeat.SKIP)
    public void skip(Payment payment, @KeyIgnore Runnable work) {
      work.run();
    }

    @RepeatGuarded(onRepeat = OnRepeat.SKIP, atMostOnce = true)
    public void once(@KeyIgnore Runnable work) {
      work.run();
    }
  }

  private static final ApplicationContextRunner TILL = IN_MEMORY.withBean(Till.class);
  private final AtomicInteger runs = new AtomicInteger();
  private final Runnable count = runs::incrementAndGet;

  @Test
  void anIdNamesTheKeyAndTheArgumentsAreItsFingerprint() {
    TILL.withPropertyValues("repeatguard.content-window=0")
        .run(
            context -> {
              Till till = context.getBean(Till.class);
              till.pay(Payment.of("a", 5), count);
              assertThatThrownBy(() -> till.pay(Payment.of("a", 5), count))
                  .hasMessageContaining("already been done")
                  .hasMessageContaining(Key.id("pay", "a").reference());
              assertThatThrownBy(() -> till.pay(Payment.of("a", 6), count))
                  .hasMessageContaining("other content");
              assertThatThrownBy(() -> till.pay(Payment.of(null, 5), count))
                  .hasMessageContaining("id is null");
              assertThat(runs).hasValue(1);
            });
  }

  @Test
  void placeholdersAreFilledIn() {
    TILL.withPropertyValues("till.name=charge", "till.id=#payment.amount", "till.window=1h")
        .run(
            context -> {
              context.getBean(Till.class).pay(Payment.of("a", 5), count);
              assertThat(context.getBean(RepeatGuard.class).inspect(Key.id("charge", 5)))
                  .isPresent();
            });
    assertThat(failureOf(TILL.withPropertyValues("till.name=${missing}")))
        .contains("Till.pay", "missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " #a0.id() + ':' + #payment.amount ",
        "{#payment.id, #payment.amount}",
        "#payment.tags['tag']",
        "#payment.tags[tag].toUpperCase()",
        "#payment.refundOf.orElse(#payment)?.id",
        "#payment.amount > 0 ? #payment.id.bytes.length : T(String).valueOf(#payment.amount)",
        "@environment.getProperty('till.id')"
      })
  void anExpressionThatCanWorkIsAccepted(String id) {
    TILL.withPropertyValues("till.id=" + id)
        .run(
            context -> {
              context.getBean(Till.class).pay(Payment.of("a", 5), count);
              assertRepeat(() -> context.getBean(Till.class).pay(Payment.of("a", 5), count));
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "#paymnt.id|unknown variable #paymnt",
        "#item.id|unknown variable #item",
        "#payment.idd|Payment has no such",
        "#payment.id.lenght()|String has no such",
        "#payment.refundOf.get().idd|Payment has no such",
        "#payment.id + #other|unknown variable #other",
        "#payment.tags.tag|Map has no such",
        "payment.id|lacks a # before payment",
        "#{payment.id}|is no expression",
        "#payment.|is no expression",
        "42|same for every call",
        "@nobody.id|bean 'nobody'",
        "T(Nothing).of(#payment)|does not exist"
      })
  void anExpressionThatCannotWorkStopsStartUp(String id, String reason) {
    assertThat(failureOf(TILL.withPropertyValues("till.id=" + id)))
        .contains("Till.pay", reason, "id = \"#payment.id\"");
  }

  @Test
  void onlyARepeatThatIsDoneIsSkipped() {
    TILL.run(
        context -> {
          Till till = context.getBean(Till.class);
          Payment payment = Payment.of("a", 5);
          till.skip(payment, () -> assertRepeat(() -> till.skip(payment, count)));
          till.skip(payment, count);
          assertRepeat(() -> till.skip(Payment.of("a", 6), count));
          assertThat(runs).hasValue(0);
        });
  }

  @Test
  void atMostOnceLeavesAFailureInDoubtWhichIsNeverSkipped() {
    TILL.run(
        context -> {
          Till till = context.getBean(Till.class);
          assertThatThrownBy(() -> till.once(() -> List.of().get(0)))
              .isInstanceOf(IndexOutOfBoundsException.class);
          assertRepeat(() -> till.once(count));
          assertThat(runs).hasValue(0);
        });
  }

  static class Service {
    @RepeatGuarded
    public void pay(Payment payment) {}
  }

  @Test
  void anIdempotencyKeyIsKeptForTheIdWindow() {
    new WebApplicationContextRunner()
        .withConfiguration(Apps.boot(List.of()))
        .withPropertyValues("repeatguard.provider=in-memory", "repeatguard.content-window=0")
        .withBean(Service.class)
        .run(
            context -> {
              MockHttpServletRequest request = new MockHttpServletRequest("POST", "/pay");
              request.addHeader("Idempotency-Key", "first");
              RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
              try {
                context.getBean(Service.class).pay(Payment.of("a", 5));
                assertRepeat(() -> context.getBean(Service.class).pay(Payment.of("a", 5)));
              } finally {
                RequestContextHolder.resetRequestAttributes();
              }
            });
  }

  @EnableAsync
  static class Invoices {
    @Async
    @RepeatGuarded(replay = true)
    public CompletableFuture<UUID> issue() {
      return CompletableFuture.completedFuture(UUID.randomUUID());
    }
  }

  @Test
  void anAsyncCallIsInItsCallersTenant() {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    IN_MEMORY
        .withBean(TenantSource.class, () -> tenant::get)
        .withUserConfiguration(Invoices.class)
        .run(
            context -> {
              Invoices invoices = context.getBean(Invoices.class);
              tenant.set("a");
              UUID first = invoices.issue().join();
              assertThat(invoices.issue().join()).isEqualTo(first);
              tenant.set("b");
              assertThat(invoices.issue().join()).isNotEqualTo(first);
            });
  }

  @KafkaListener(topics = "payments", batch = "false")
  static class Handlers {
    @KafkaHandler
    @RepeatGuarded(window = "1h")
    public void pay(Payment payment, @KeyIgnore Runnable work) {
      work.run();
    }
  }

  @Test
  void aHandlerInAListenerClassSkipsEqualContentForItsWindow() {
    IN_MEMORY
        .withBean(Handlers.class)
        .run(
            context -> {
              for (int amount : List.of(5, 5, 6)) {
                context.getBean(Handlers.class).pay(Payment.of("a", amount), count);
              }
              assertThat(runs).hasValue(2);
            });
  }

  static class Audited {
    @Transactional(noRollbackFor = ResponseStatusException.class)
    @RepeatGuarded
    public ResponseEntity<Void> answer(int status, boolean thrown, @KeyIgnore JdbcTemplate sql) {
      sql.execute("create table if not exists audit (status int)");
      sql.update("insert into audit values (?)", status);
      if (thrown) {
        throw new ResponseStatusException(HttpStatus.valueOf(status));
      }
      return ResponseEntity.status(status).build();
    }

    @Transactional(rollbackFor = Exception.class)
    @RepeatGuarded
    public void rollsBack() throws IOException {}

    @Transactional(noRollbackFor = IOException.class)
    @RepeatGuarded
    public void commits() throws IOException, IllegalStateException {}
  }

  private static ApplicationContextRunner withDatabase() {
    return IN_MEMORY
        .withConfiguration(Apps.boot(Apps.DATABASE))
        .withPropertyValues("spring.datasource.url=" + Contexts.newDatabase());
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "in-memory"})
  void afterACommitAClientErrorFreesTheKeyAndAServerErrorLeavesItInDoubt(String store) {
    withDatabase()
        .withPropertyValues("repeatguard.provider=" + store)
        .withBean(Audited.class)
        .run(
            context -> {
              Audited audited = context.getBean(Audited.class);
              JdbcTemplate sql = context.getBean(JdbcTemplate.class);
              for (int i = 0; i < 2; i++) {
                assertThat(audited.answer(402, false, sql).getStatusCode().value()).isEqualTo(402);
                assertThatThrownBy(() -> audited.answer(402, true, sql))
                    .isInstanceOf(ResponseStatusException.class);
              }
              assertThat(audited.answer(502, false, sql).getStatusCode().value()).isEqualTo(502);
              assertThatThrownBy(() -> audited.answer(502, false, sql))
                  .isInstanceOfSatisfying(
                      RepeatException.class,
                      repeat -> assertThat(repeat.outcome()).isInstanceOf(Outcome.InDoubt.class));
            });
  }

  static class Checked {
    @Transactional
    @RepeatGuarded
    public void pay() throws IOException {}
  }

  @Transactional(rollbackFor = IOException.class)
  static class PartlyChecked {
    @RepeatGuarded
    public void pay() throws Exception {}
  }

  static class SkipsAResult {
    @RepeatGuarded(onRepeat = OnRepeat.SKIP)
    public String pay() {
      return "";
    }
  }

  static class TwoRules {
    @RepeatGuarded(id = "#text", keyStrategy = JmsListenerTest.ByText.class)
    public void pay(String text) {}
  }

  static class ListenerWithoutRule {
    @KafkaListener(topics = "payments")
    @RepeatGuarded
    public void pay(Payment payment) {}
  }

  static class BatchByList {
    @KafkaListener(topics = "payments", batch = "true")
    @RepeatGuarded(id = "#payments[0].id")
    public void pay(List<Payment> payments) {}
  }

  static class ListAsOnePayload {
    @KafkaListener(topics = "payments", batch = "false")
    @RepeatGuarded(id = "#item.id")
    public void pay(List<Payment> payments) {}
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Checked.class, "@Transactional(rollbackFor = IOException.class)"),
        arguments(PartlyChecked.class, "@Transactional(noRollbackFor = Exception.class)"),
        arguments(SkipsAResult.class, "make the method void"),
        arguments(TwoRules.class, "remove one"),
        arguments(ListenerWithoutRule.class, "@RepeatGuarded(id = \"#payment.id\")"),
        arguments(BatchByList.class, "id = \"#item.id\""),
        arguments(ListAsOnePayload.class, "unknown variable #item"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeStopsStartUpWithTheLineToWrite(Class<?> bean, String advice) {
    assertThat(failureOf(withDatabase().withBean(bean))).contains(bean.getName() + ".pay", advice);
  }
}
