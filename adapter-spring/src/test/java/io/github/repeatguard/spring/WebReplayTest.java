package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.Contexts.assertRepeat;
import static io.github.repeatguard.spring.WebShop.JSON;
import static io.github.repeatguard.spring.WebShop.fresh;
import static io.github.repeatguard.spring.WebShop.post;
import static io.github.repeatguard.spring.WebShop.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonView;
import io.github.repeatguard.RepeatGuarded;
import jakarta.servlet.http.HttpServletResponse;
import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.MethodParameter;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/** A handler's repeat gets the first JSON, through Boot's own mapper and a real server. */
class WebReplayTest {
  interface Public {}

  interface Internal {}

  static class Payment {
    @JsonView(Public.class)
    public String paymentId = fresh();
  }

  static class CardPayment extends Payment {
    @JsonView(Public.class)
    public String card = "visa é";

    @JsonView(Internal.class)
    public String secret = "pin";
  }

  sealed interface Answer {}

  abstract static class Document {}

  static final class Invoice extends Document {
    public final String number = fresh();
  }

  record Receipt(Payment payment) implements Answer {}

  @RestController
  @RequestMapping("/annotated/json")
  static class Handlers {
    @PostMapping("/entity-page")
    @RepeatGuarded(replay = true)
    public ResponseEntity<Page<Payment>> entityPage(@RequestParam String id) {
      return ResponseEntity.accepted().body(page(id));
    }

    @PostMapping("/page")
    @RepeatGuarded(replay = true)
    public Page<Payment> page(@RequestParam String id) {
      return new PageImpl<>(list(id), PageRequest.of(0, 1), 3);
    }

    @PostMapping({"/list", "/enveloped"})
    @RepeatGuarded(replay = true)
    public List<Payment> list(@RequestParam String id) {
      return List.of(new CardPayment());
    }

    @PostMapping("/entity-list")
    @RepeatGuarded(replay = true)
    public ResponseEntity<List<Receipt>> entityList(@RequestParam String id) {
      return ResponseEntity.ok(List.of(receipt(id)));
    }

    @PostMapping("/later")
    @RepeatGuarded(replay = true)
    public CompletableFuture<List<Payment>> later(@RequestParam String id) {
      return CompletableFuture.supplyAsync(() -> list(id));
    }

    @PostMapping("/record")
    @ResponseStatus(HttpStatus.CREATED)
    @RepeatGuarded(replay = true)
    public Receipt receipt(@RequestParam String id) {
      return new Receipt(new CardPayment());
    }

    @PostMapping("/sealed")
    @RepeatGuarded(replay = true)
    public Answer answer(@RequestParam String id, HttpServletResponse response) {
      return receipt(id);
    }

    @PostMapping("/abstract")
    @RepeatGuarded(replay = true)
    public Document document(@RequestParam String id) {
      return new Invoice();
    }

    @PostMapping("/array")
    @RepeatGuarded(replay = true)
    public Payment[] array(@RequestParam String id) {
      return new Payment[] {new CardPayment()};
    }

    @PostMapping("/optional")
    @RepeatGuarded(replay = true)
    public Optional<Receipt> optional(@RequestParam String id) {
      return Optional.of(receipt(id));
    }

    @PostMapping("/map")
    @RepeatGuarded(replay = true)
    public Map<String, Object> map(@RequestParam String id) {
      return Map.of("id", fresh(), "sum", new BigDecimal("1234567890.123456789"), "e", 1e10);
    }

    @PostMapping("/view")
    @JsonView(Public.class)
    @RepeatGuarded(replay = true)
    public ResponseEntity<?> view(@RequestParam String id) {
      return ResponseEntity.ok(new CardPayment());
    }

    @PostMapping("/object")
    @RepeatGuarded(replay = true)
    public Object object(@RequestParam String id) {
      return UUID.randomUUID();
    }

    @PostMapping("/object-entity")
    @RepeatGuarded(replay = true)
    public Object objectEntity(@RequestParam String id) {
      return entityPage(id);
    }

    @PostMapping("/text")
    @RepeatGuarded(replay = true)
    public ResponseEntity<?> text(@RequestParam String id) {
      return ResponseEntity.ok("text " + fresh());
    }
  }

  @RestControllerAdvice(assignableTypes = Handlers.class)
  static class Envelope implements ResponseBodyAdvice<Object> {
    @Override
    public boolean supports(MethodParameter returned, Class<? extends HttpMessageConverter<?>> by) {
      return true;
    }

    @Override
    public Object beforeBodyWrite(
        Object body,
        MethodParameter returned,
        MediaType type,
        Class<? extends HttpMessageConverter<?>> converter,
        ServerHttpRequest request,
        ServerHttpResponse response) {
      return request.getURI().getPath().endsWith("enveloped") ? Map.of("data", body) : body;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "entity-page,202,\"total_elements\":3",
    "page,200,visa é",
    "list,200,visa é",
    "enveloped,200,{\"data\":[{",
    "entity-list,200,visa é",
    "later,200,visa é",
    "record,201,visa é",
    "sealed,200,visa é",
    "abstract,200,number",
    "array,200,visa é",
    "optional,200,visa é",
    "map,200,1234567890.123456789",
    "view,200,visa é",
    "object,200,-",
    "object-entity,202,visa é",
    "text,200,text"
  })
  void aRepeatGetsTheSameJsonWhateverTheDeclaredType(String handler, int status, String part) {
    String path = "/annotated/json/" + handler + "?id=" + fresh();
    HttpResponse<String> first = send(post("ann", path, JSON, ""));
    HttpResponse<String> repeat = send(post("ann", path, JSON, ""));
    assertThat(repeat.body()).isEqualTo(first.body()).contains(part);
    assertThat(List.of(first.statusCode(), repeat.statusCode())).containsOnly(status);
    assertThat(repeat.headers().firstValue("Content-Type"))
        .isEqualTo(first.headers().firstValue("Content-Type"));
  }

  @Test
  void codeThatCallsAHandlerItselfIsNeverGivenJsonInThePlaceOfAnObject() {
    Handlers handlers = WebShop.CONTEXT.get().getBean(Handlers.class);
    String id = fresh();
    assertThat(handlers.page(id)).hasSize(1);
    assertRepeat(() -> handlers.page(id));
  }
}
