package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;

/** Jackson 2 on both generations. The web tests use Boot's own mapper, Jackson 3 on Boot 4. */
class ReplayTest {
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(Card.class))
  interface Payment {}

  record Card(String number) implements Payment {}

  static class Plain {
    public String id = "1";
  }

  static class Detailed extends Plain {
    public String detail = "would be lost";
  }

  record Order(List<Plain> payments) {}

  @SuppressWarnings("ArrayRecordComponent") // its equals is of no use, which is the point
  record Booking(
      OffsetDateTime at, ZonedDateTime local, BigDecimal price, Set<Card> cards, byte[] code) {}

  /** Like many entities, it is equal to whatever has its id. */
  static class Account {
    public long id = 1;
    @JsonIgnore public String secret;

    @Override
    public boolean equals(Object other) {
      return other instanceof Account that && id == that.id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  @SuppressWarnings("serial")
  static class Cart extends ArrayList<Plain> {
    String customer = "would be lost";
  }

  abstract static class Repository<T> {
    @RepeatGuarded(replay = true)
    public List<T> save(T value) {
      return List.of(value);
    }
  }

  static class Payments extends Repository<Payment> {
    @RepeatGuarded(replay = true)
    public Plain subclass() {
      return new Detailed();
    }

    @RepeatGuarded(replay = true)
    public ResponseEntity<?> untyped(@KeyIgnore Object body) {
      return ResponseEntity.ok(body);
    }

    @RepeatGuarded(replay = true)
    public List<Plain> list(int call, @KeyIgnore List<Plain> result) {
      return result;
    }

    @RepeatGuarded(replay = true)
    public Order order(int call, @KeyIgnore Order result) {
      return result;
    }

    @RepeatGuarded(replay = true)
    public Map<String, Object> map(int call, @KeyIgnore Map<String, Object> result) {
      return result;
    }

    @RepeatGuarded(replay = true)
    public Account account(int call, @KeyIgnore Account result) {
      return result;
    }

    @RepeatGuarded(replay = true)
    public Booking booking(@KeyIgnore Booking result) {
      return result;
    }

    @RepeatGuarded
    public void accept(MediaType type) {}

    @RepeatGuarded
    public void tree(JsonNode tree) {}
  }

  private static final ObjectMapper MAPPER = new ObjectMapper();

  private static Class<?> bootsJsonConfiguration() {
    return ClassUtils.resolveClassName(
        Integer.getInteger("boot.generation") == 3
            ? "org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration"
            : "org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration",
        null);
  }

  private static void withPayments(ThrowingConsumer<Payments> test) {
    Contexts.IN_MEMORY
        .withBean(ObjectMapper.class, () -> MAPPER)
        .withBean(Payments.class)
        .run(context -> test.accept(context.getBean(Payments.class)));
  }

  @Test
  void aResultComesBackWithTheTypesThatTheBeanGivesItsVariables() {
    withPayments(
        payments -> {
          List<Payment> first = payments.save(new Card("42"));
          assertThat(payments.save(new Card("42")))
              .isEqualTo(first)
              .isNotSameAs(first)
              .isInstanceOf(ArrayList.class);
        });
  }

  @Test
  void aResultThatWouldComeBackAsAnotherClassIsNotReplayed() {
    withPayments(
        payments -> {
          assertThat(payments.subclass()).isInstanceOf(Detailed.class);
          assertRepeat(payments::subclass);
        });
  }

  @Test
  void aSubclassAtAnyDepthIsNeverReplayedAsItsBaseClass() {
    withPayments(
        payments -> {
          payments.list(1, List.of(new Plain(), new Detailed()));
          assertRepeat(() -> payments.list(1, null));
          payments.list(2, new Cart());
          assertRepeat(() -> payments.list(2, null));
          payments.order(1, new Order(List.of(new Detailed())));
          assertRepeat(() -> payments.order(1, null));
          payments.order(2, new Order(List.of(new Plain())));
          assertThat(payments.order(2, null).payments()).extracting("id").containsExactly("1");
        });
  }

  @Test
  void anUntypedValueIsReplayedOnlyIfItComesBackAsItWas() {
    withPayments(
        payments -> {
          int call = 0;
          for (Object changed :
              List.of(
                  new BigDecimal("1234567890.123456789"),
                  5L,
                  0.1f,
                  new UUID(1, 2),
                  Set.of("a set becomes a list"),
                  Map.of(1, "key becomes text"))) {
            int number = ++call;
            payments.map(number, Map.of("a", List.of(changed)));
            assertRepeat(() -> payments.map(number, null));
          }
          Map<String, Object> kept = Map.of("a", List.of(1, "x", 0.5), "b", Map.of("c", true));
          payments.map(0, kept);
          assertThat(payments.map(0, null)).isEqualTo(kept);
        });
  }

  @Test
  void aFieldThatJsonLeavesOutStopsTheReplayEvenIfEqualsIgnoresIt() {
    withPayments(
        payments -> {
          Account account = new Account();
          payments.account(1, account);
          assertThat(payments.account(1, null)).isEqualTo(account);
          account.secret = "would be lost";
          payments.account(2, account);
          assertRepeat(() -> payments.account(2, null));
        });
  }

  @Test
  void timesKeepTheirZonesAndNumbersTheirScale() {
    ZonedDateTime local = ZonedDateTime.parse("2027-01-02T03:04:05.123456789+01:00[Europe/Paris]");
    Set<Card> cards = Set.of(new Card("1"), new Card("2"), new Card("3"));
    Booking first =
        new Booking(local.toOffsetDateTime(), local, new BigDecimal("1.50"), cards, new byte[] {1});
    Contexts.IN_MEMORY
        .withConfiguration(AutoConfigurations.of(bootsJsonConfiguration()))
        .withBean(Payments.class)
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              payments.booking(first);
              assertThat(payments.booking(null)).usingRecursiveComparison().isEqualTo(first);
              payments.map(1, Map.of("a", new BigDecimal("1234567890.123456789")));
              assertRepeat(() -> payments.map(1, null));
            });
  }

  @Test
  void aMediaTypeIsOneKeyBeforeAndAfterItWasPrinted() {
    withPayments(
        payments -> {
          MediaType printed = new MediaType("text", "csv");
          assertThat(printed).hasToString("text/csv");
          payments.accept(new MediaType("text", "csv"));
          payments.accept(new MediaType("text", "xml"));
          assertRepeat(() -> payments.accept(printed));
        });
  }

  @Test
  void anUntypedBodyComesBackAsItsJson() {
    withPayments(
        payments -> {
          payments.untyped(new Plain());
          assertThat(payments.untyped("ignored").getBody()).isEqualTo(Map.of("id", "1"));
        });
  }

  @Test
  void aStreamIsLeftForItsCallerToRead() {
    withPayments(
        payments -> {
          InputStreamResource body = new InputStreamResource(new ByteArrayInputStream(new byte[3]));
          payments.untyped(body);
          assertThat(body.getContentAsByteArray()).hasSize(3);
          assertRepeat(() -> payments.untyped(body));
        });
  }

  @Test
  void aJsonTreeCountsByItsContentInAnyOrder() {
    withPayments(
        payments -> {
          payments.tree(MAPPER.readTree("{\"a\":1,\"b\":2}"));
          payments.tree(MAPPER.readTree("{\"a\":2,\"b\":1}"));
          assertRepeat(() -> payments.tree(MAPPER.readTree("{\"b\":2,\"a\":1}")));
        });
  }
}
