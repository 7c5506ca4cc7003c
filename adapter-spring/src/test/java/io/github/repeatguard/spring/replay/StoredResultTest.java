package io.github.repeatguard.spring.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ResponseBody;

/** Version 0.1 wrote these bytes, and users' stores hold their like. */
class StoredResultTest {
  private static final String LIST = "[{\"id\":\"r1\",\"sum\":1.50}]";
  private static final String ENTITY =
      "{\"status\":201,\"headers\":{\"Location\":[\"/r/1\"]},"
          + "\"body\":\"W3siaWQiOiJyMSIsInN1bSI6MS41MH1d\"}";

  record Receipt(String id, BigDecimal sum) {}

  @ResponseBody
  interface Receipts {
    List<Receipt> list();

    ResponseEntity<List<Receipt>> entity();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resultsOfTheFirstVersionOpen(boolean isHandler) throws Exception {
    List<Receipt> receipts = List.of(new Receipt("r1", new BigDecimal("1.50")));
    assertThat(decode("list", isHandler, LIST)).isEqualTo(receipts);
    ResponseEntity<?> entity = (ResponseEntity<?>) decode("entity", isHandler, ENTITY);
    assertThat(entity.getStatusCode().value()).isEqualTo(201);
    assertThat(entity.getHeaders().getFirst("Location")).isEqualTo("/r/1");
    assertThat(entity.getBody()).isEqualTo(receipts);
  }

  private static Object decode(String name, boolean isHandler, String stored) throws Exception {
    DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    beans.registerSingleton("mapper", new ObjectMapper());
    Method method = Receipts.class.getMethod(name);
    return new JsonResults(method, isHandler, beans)
        .codecFor(ResolvableType.forMethodReturnType(method), Receipts.class)
        .decode(stored.getBytes(UTF_8));
  }
}
