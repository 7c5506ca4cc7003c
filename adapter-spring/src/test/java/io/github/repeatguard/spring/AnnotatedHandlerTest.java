package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.WebShop.FORM;
import static io.github.repeatguard.spring.WebShop.JSON;
import static io.github.repeatguard.spring.WebShop.fresh;
import static io.github.repeatguard.spring.WebShop.ok;
import static io.github.repeatguard.spring.WebShop.post;
import static io.github.repeatguard.spring.WebShop.send;
import static io.github.repeatguard.spring.WebShop.status;
import static io.github.repeatguard.spring.WebShop.upload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatException;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.spi.StoreException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.Principal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.RequestEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

class AnnotatedHandlerTest {
  record Purchase(String item, Integer amount) {}

  record Receipt(String receiptId, Instant paidAt, List<Purchase> purchases) {
    static Receipt of(Purchase purchase) {
      return new Receipt(fresh(), Instant.now(), List.of(purchase));
    }
  }

  record Album(String title, List<MultipartFile> file) {}

  static class ByItem implements KeyStrategy<Object[]> {
    @Override
    public Key keyOf(Object[] arguments) {
      Purchase purchase = (Purchase) arguments[0];
      return Key.id("buy", purchase.item()).withFingerprint(purchase);
    }
  }

  static class Mail {
    @Async
    @RepeatGuarded(replay = true)
    public CompletableFuture<List<Receipt>> send(Purchase purchase) {
      return CompletableFuture.completedFuture(List.of(Receipt.of(purchase)));
    }
  }

  @RestController
  static class Handlers {
    private final Mail mail;

    Handlers(Mail mail) {
      this.mail = mail;
    }

    @PostMapping("/annotated/pay")
    @RepeatGuarded
    public Receipt pay(@RequestBody Purchase purchase) {
      return Receipt.of(purchase);
    }

    @PostMapping("/annotated/order")
    @RepeatGuarded(replay = true)
    public ResponseEntity<Receipt> order(@RequestBody Purchase purchase) {
      return ResponseEntity.created(URI.create("/orders/" + fresh()))
          .header("Set-Cookie", "cart=empty")
          .body(Receipt.of(purchase));
    }

    @PostMapping("/annotated/shared")
    @RepeatGuarded(replay = true, perCaller = false)
    public Receipt shared(@RequestBody Purchase purchase, Principal user) {
      return Receipt.of(purchase);
    }

    @PostMapping("/annotated/form")
    @RepeatGuarded(keyStrategy = ByItem.class)
    public String form(@ModelAttribute Purchase purchase, BindingResult errors) {
      if (purchase.amount() < 1) {
        errors.reject("amount");
      }
      return errors.hasErrors() ? "try again" : "bought";
    }

    @PostMapping("/annotated/plumbing")
    @RepeatGuarded
    public void plumbing(
        @ModelAttribute Purchase purchase,
        BindingResult errors,
        HttpServletRequest request,
        HttpServletResponse response,
        Model model,
        Map<String, Object> modelMap,
        Authentication user,
        @AuthenticationPrincipal Object principal,
        @RequestHeader Map<String, String> headers,
        Locale locale) {}

    @PostMapping("/annotated/session")
    @RepeatGuarded
    public void session(@RequestBody Purchase purchase, HttpSession session) {}

    @PostMapping("/annotated/entity")
    @RepeatGuarded
    public void entity(RequestEntity<Purchase> request) {}

    @PostMapping("/annotated/file")
    @RepeatGuarded
    public String file(@RequestParam String title, @RequestParam MultipartFile file)
        throws IOException {
      return new String(file.getBytes(), UTF_8);
    }

    @PostMapping("/annotated/part")
    @RepeatGuarded
    public String part(@RequestParam String title, @RequestParam Part file) throws IOException {
      return new String(file.getInputStream().readAllBytes(), UTF_8);
    }

    @PostMapping("/annotated/album")
    @RepeatGuarded
    public String album(@ModelAttribute Album album) throws IOException {
      return file(album.title(), album.file().get(0));
    }

    @PostMapping("/annotated/busy")
    @RepeatGuarded
    public ResponseEntity<String> busy(@RequestBody Purchase purchase) {
      return ResponseEntity.status(429).body("busy");
    }

    @PostMapping("/annotated/busy-later")
    @RepeatGuarded
    public CompletableFuture<ResponseEntity<String>> busyLater(@RequestBody Purchase purchase) {
      return CompletableFuture.supplyAsync(() -> busy(purchase));
    }

    @PostMapping("/annotated/mail")
    public CompletableFuture<List<String>> mail(@RequestBody Purchase purchase) {
      return mail.send(purchase)
          .thenApply(receipts -> receipts.stream().map(Receipt::receiptId).toList());
    }

    @PostMapping("/annotated/limited")
    @RepeatGuarded(window = "10m")
    public Receipt limited(@RequestBody Purchase purchase) {
      return Receipt.of(purchase);
    }

    @PostMapping({"/annotated/mail-twice", "/filtered/mail-twice"})
    public List<String> mailTwice(@RequestBody Purchase purchase) {
      Purchase other = new Purchase(purchase.item(), 2);
      return List.of(mail(purchase).join().get(0), mail(other).join().get(0));
    }

    @PostMapping("/annotated/down")
    public void down() {
      throw new StoreException("db.internal is down");
    }
  }

  @RestController
  static class Picky {
    @PostMapping("/annotated/picky")
    @RepeatGuarded
    public void picky(@RequestBody Purchase purchase) {}

    @ExceptionHandler(RepeatException.class)
    ResponseEntity<Void> repeated() {
      return ResponseEntity.status(429).build();
    }
  }

  private final String item = fresh();
  private final String purchase = "{\"item\":\"" + item + "\",\"amount\":1}";

  private HttpRequest.Builder buy(String user, String handler) {
    return post(user, "/annotated/" + handler, JSON, purchase);
  }

  @Test
  void twoUsersBothRunAndARepeatWithARefreshedTokenIs409DespiteACatchAllHandler() {
    assertThat(ok(buy("ann", "pay"))).isNotEqualTo(ok(buy("bob", "pay")));
    HttpResponse<String> repeat = send(buy("ann", "pay").header("X-Forwarded-For", "10.0.0.9"));
    assertThat(repeat.statusCode()).isEqualTo(409);
    assertThat(repeat.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(repeat.body()).contains("\"status\":409", "urn:repeatguard:already-done");
  }

  @Test
  void aReplayHasTheStatusBodyAndLocationAndNoCookie() {
    HttpResponse<String> first = send(buy("ann", "order"));
    HttpResponse<String> replay = send(buy("ann", "order"));
    assertThat(replay.statusCode()).isEqualTo(201);
    assertThat(replay.body()).isEqualTo(first.body()).contains("receipt_id");
    assertThat(replay.headers().allValues("Location"))
        .isEqualTo(first.headers().allValues("Location"))
        .hasSize(1);
    assertThat(first.headers().allValues("Set-Cookie")).isNotEmpty();
    assertThat(replay.headers().allValues("Set-Cookie")).isEmpty();
    assertThat(send(buy("bob", "order")).body()).isNotEqualTo(first.body());
  }

  @Test
  void onAHandlerTheIdempotencyKeyIsTheIdAndImpliesReplay() {
    String first = ok(buy("ann", "pay").header("Idempotency-Key", item));
    assertThat(ok(buy("ann", "pay").header("Idempotency-Key", item))).isEqualTo(first);
    assertThat(ok(buy("bob", "pay").header("Idempotency-Key", item))).isNotEqualTo(first);
    assertThat(ok(buy("ann", "pay").header("Idempotency-Key", fresh()))).isNotEqualTo(first);
    String more = purchase.replace(":1}", ":2}");
    assertThat(status(post("ann", "/annotated/pay", JSON, more).header("Idempotency-Key", item)))
        .isEqualTo(422);
    // This one answers on the servlet response, which is not stored.
    String form = "item=" + item + "&amount=1";
    ok(post("ann", "/annotated/plumbing", FORM, form).header("Idempotency-Key", item));
    assertThat(
            status(post("ann", "/annotated/plumbing", FORM, form).header("Idempotency-Key", item)))
        .isEqualTo(409);
  }

  @Test
  void furtherInTheIdempotencyKeyIsPartOfTheKeyWithOrWithoutTheFilter() {
    for (String path : List.of("/annotated/mail-twice", "/filtered/mail-twice")) {
      String id = fresh();
      String first = ok(post("ann", path, JSON, purchase).header("Idempotency-Key", id));
      assertThat(ok(post("ann", path, JSON, purchase).header("Idempotency-Key", id)))
          .isEqualTo(first);
      assertThat(ok(post("ann", path, JSON, purchase).header("Idempotency-Key", fresh())))
          .isNotEqualTo(first);
    }
  }

  @Test
  void aNewIdempotencyKeyDoesNotGetRoundTheAnnotationsOwnRule() {
    ok(buy("ann", "limited").header("Idempotency-Key", fresh()));
    assertThat(status(buy("ann", "limited").header("Idempotency-Key", fresh()))).isEqualTo(409);
    assertThat(ok(buy("ann", "shared").header("Idempotency-Key", fresh())))
        .isEqualTo(ok(buy("ann", "shared").header("Idempotency-Key", fresh())));
  }

  @Test
  void aSharedKeyIsReplayedOnlyToWhoeverGotItFirst() {
    assertThat(ok(buy("ann", "shared"))).isEqualTo(ok(buy("ann", "shared")));
    assertThat(status(buy("bob", "shared"))).isEqualTo(409);
    assertThat(status(buy(null, "shared"))).isEqualTo(409);
  }

  @Test
  void aRetryUnderAnotherHostNameNeitherRunsNorSeesTheResult() {
    HttpRequest.Builder request = buy("ann", "order");
    assertThat(status(request)).isEqualTo(201);
    request.uri(URI.create(request.build().uri().toString().replace("127.0.0.1", "localhost")));
    assertThat(status(request)).isEqualTo(409);
  }

  @Test
  void anonymousCallersAreToldApartByAGuessAndGetNoReplay() {
    assertThat(status(buy(null, "order").header("X-Api-Key", "one"))).isEqualTo(201);
    assertThat(status(buy(null, "order").header("X-Api-Key", "two"))).isEqualTo(201);
    assertThat(status(buy(null, "order").header("X-Api-Key", "one"))).isEqualTo(409);
  }

  @Test
  void aSessionThatTheRequestItselfStartsDoesNotHideItsRepeat() {
    ok(buy(null, "session"));
    assertThat(status(buy(null, "session"))).isEqualTo(409);
  }

  @Test
  void aRequestCallerBeanNamesTheCaller() {
    String anns = send(buy("gateway", "order").header("X-Gateway-User", "ann")).body();
    assertThat(send(buy("gateway", "order").header("X-Gateway-User", "bob")).body())
        .isNotEqualTo(anns);
    assertThat(send(buy("gateway", "order").header("X-Gateway-User", "ann")).body())
        .isEqualTo(anns);
  }

  @Test
  void anAsyncMethodKnowsItsCallerAndReplaysAGenericResult() {
    String anns = ok(buy("ann", "mail"));
    assertThat(ok(buy("bob", "mail"))).isNotEqualTo(anns);
    assertThat(ok(buy("ann", "mail"))).isEqualTo(anns);
  }

  @Test
  void aFormThatFailedValidationRunsOnceCorrectedAndThenOtherContentIs422() {
    String form = "item=" + item + "&amount=";
    assertThat(ok(post("ann", "/annotated/form", FORM, form + 0))).isEqualTo("try again");
    assertThat(ok(post("ann", "/annotated/form", FORM, form + 1))).isEqualTo("bought");
    assertThat(status(post("ann", "/annotated/form", FORM, form + 2))).isEqualTo(422);
  }

  @ParameterizedTest
  @ValueSource(strings = {"busy", "busy-later"})
  void anErrorResponseFreesTheKey(String handler) {
    assertThat(status(buy("ann", handler))).isEqualTo(429);
    assertThat(send(buy("ann", handler)).body()).isEqualTo("busy");
  }

  @Test
  void plumbingIsLeftOutOfTheKey() {
    ok(post("ann", "/annotated/plumbing", FORM, "amount=1&item=" + item));
    ok(post("ann", "/annotated/plumbing", FORM, "amount=2&item=" + item));
    assertThat(status(post("ann", "/annotated/plumbing", FORM, "amount=1&item=" + item)))
        .isEqualTo(409);
  }

  @Test
  void aRequestEntityCountsByItsPathQueryAndBody() {
    ok(buy("ann", "entity?to=1"));
    ok(buy("ann", "entity?to=2"));
    assertThat(status(buy("ann", "entity?to=1"))).isEqualTo(409);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/annotated/file", "/annotated/part", "/annotated/album"})
  void anUploadCountsByContentAndCanStillBeRead(String path) {
    assertThat(ok(upload("ann", path, item, "one"))).isEqualTo("one");
    assertThat(ok(upload("ann", path, item, "two"))).isEqualTo("two");
    ok(upload("ann", path, fresh(), "one"));
    assertThat(status(upload("ann", path, item, "one"))).isEqualTo(409);
  }

  @Test
  void aStoreFailureIs503AndTellsTheClientNothingOfTheStore() {
    HttpResponse<String> response = send(buy("ann", "down"));
    assertThat(response.statusCode()).isEqualTo(503);
    assertThat(response.headers().firstValue("Retry-After")).isPresent();
    assertThat(response.body()).doesNotContain("db.internal");
  }

  @Test
  void aHandlerThatNamesTheExceptionAnswersInstead() {
    ok(buy("ann", "picky"));
    assertThat(status(buy("ann", "picky"))).isEqualTo(429);
  }

  @Test
  void theActuatorShowsHealthAndMetrics() {
    ok(buy("ann", "pay"));
    assertThat(ok(WebShop.get("/actuator/health/repeatguard"))).contains("UP");
    String metric = "/actuator/metrics/repeatguard.outcomes?tag=operation:Handlers.pay";
    await().until(() -> status(WebShop.get(metric)) == 200);
  }
}
