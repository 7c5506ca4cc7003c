package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.repeatguard.KeyIgnore;
import io.github.repeatguard.RepeatGuarded;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.ResponseEntity;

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

    @RepeatGuarded
    public void tree(JsonNode tree) {}
  }

  private static final ObjectMapper MAPPER = new ObjectMapper();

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
