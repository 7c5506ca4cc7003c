package io.github.repeatguard.spring;

import static io.github.repeatguard.spring.WebShop.FORM;
import static io.github.repeatguard.spring.WebShop.JSON;
import static io.github.repeatguard.spring.WebShop.fresh;
import static io.github.repeatguard.spring.WebShop.ok;
import static io.github.repeatguard.spring.WebShop.post;
import static io.github.repeatguard.spring.WebShop.send;
import static io.github.repeatguard.spring.WebShop.sendAsync;
import static io.github.repeatguard.spring.WebShop.status;
import static io.github.repeatguard.spring.WebShop.upload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.servlet.ModelAndView;

/** The filter behind Spring Security and in front of Spring MVC. */
class FilterTest {
  private static final String KEY = "Idempotency-Key";

  @RestController
  static class Handlers {
    private static final Map<String, CompletableFuture<String>> RUNNING = new ConcurrentHashMap<>();

    @PostMapping("/filtered/pay")
    @CrossOrigin("https://shop.example")
    public String pay(@RequestBody Map<String, String> order) {
      return order.get("item") + " " + fresh();
    }

    @PostMapping("/filtered/form")
    public String form(@RequestParam String item, HttpServletRequest request) {
      if (item.isEmpty()) {
        RepeatGuardFilter.release(request);
      }
      return item + " " + fresh();
    }

    @GetMapping("/filtered/form")
    public void page() {}

    @PostMapping("/filtered/file")
    public String file(@RequestParam String title, @RequestParam MultipartFile file)
        throws IOException {
      return title + " " + new String(file.getBytes(), UTF_8);
    }

    @PostMapping("/filtered/later")
    public CompletableFuture<String> later(@RequestParam String item) {
      return RUNNING
          .computeIfAbsent(item, unused -> new CompletableFuture<>())
          .thenApply(page -> page + fresh());
    }

    @PostMapping("/filtered/redirect")
    public ModelAndView redirect(HttpServletResponse response) {
      response.addHeader("Set-Cookie", "cart=empty");
      return new ModelAndView("redirect:/orders/" + fresh());
    }

    @PostMapping("/filtered/error")
    public void error(HttpServletResponse response) throws IOException {
      response.sendError(402);
    }

    @PostMapping("/filtered/both")
    @RepeatGuarded(replay = true)
    public String both(@RequestBody Map<String, String> order) {
      return fresh();
    }

    @PostMapping("/filtered/page")
    @RepeatGuarded
    public String annotatedPage(@RequestParam String item) {
      return fresh();
    }
  }

  private final String item = fresh();

  private HttpRequest.Builder order(String user, String handler) {
    return post(user, "/filtered/" + handler, JSON, "{\"item\":\"" + item + "é\"}");
  }

  @Test
  void twoUsersWithOneBodyBothRunAndARepeatWithARefreshedTokenDoesNot() {
    assertThat(ok(order("ann", "pay")))
        .startsWith(item + "é")
        .isNotEqualTo(ok(order("bob", "pay")));
    assertThat(status(order("ann", "pay"))).isEqualTo(409);
    ok(order("ann", "pay?again=1"));
  }

  @Test
  void anIdempotencyKeyBelongsToTheUserWhomSpringSecuritySignedIn() {
    String anns = ok(order("ann", "pay").header(KEY, item));
    assertThat(ok(order("bob", "pay").header(KEY, item))).isNotEqualTo(anns);
    assertThat(ok(order("ann", "pay").header(KEY, item).header("X-Forwarded-For", "10.0.0.9")))
        .isEqualTo(anns);
    assertThat(ok(order("ann", "pay").header(KEY, item).header("X-Gateway-User", "cy")))
        .isNotEqualTo(anns);
  }

  @Test
  void aCallerWhomTheApplicationsOwnFilterDeniesGetsNoReplay() {
    ok(order("ann", "pay").header(KEY, item));
    assertThat(status(order("ann", "pay").header(KEY, item).header("X-Blocked", "yes")))
        .isEqualTo(403);
  }

  @Test
  void aRedirectIsReplayedWithItsLocationAndWithoutItsCookie() {
    HttpResponse<String> first = send(order("ann", "redirect").header(KEY, item));
    HttpResponse<String> replay = send(order("ann", "redirect").header(KEY, item));
    assertThat(replay.statusCode()).isEqualTo(302);
    assertThat(replay.headers().allValues("Location"))
        .hasSize(1)
        .isEqualTo(first.headers().allValues("Location"));
    assertThat(replay.headers().allValues("Set-Cookie")).isEmpty();
  }

  @Test
  void bootsErrorPageIsShownAndTheRequestMayBeSentAgain() {
    assertThat(send(order("ann", "error")).body()).contains("\"status\":402");
    await().until(() -> status(order("ann", "error")) == 402);
  }

  @Test
  void aRefusalHasTheHandlersCorsHeaders() {
    ok(order("ann", "pay"));
    HttpResponse<String> refusal =
        send(order("ann", "pay").header("Origin", "https://shop.example"));
    assertThat(refusal.statusCode()).isEqualTo(409);
    assertThat(refusal.headers().allValues("Access-Control-Allow-Origin"))
        .containsExactly("https://shop.example");
  }

  @Test
  void anUploadReachesItsHandlerAndItsRepeatDoesNot() {
    assertThat(ok(upload("ann", "/filtered/file", item, "é"))).isEqualTo(item + " é");
    assertThat(status(upload("ann", "/filtered/file", item, "é"))).isEqualTo(409);
  }

  @Test
  void aDoubleClickOnAnAsynchronousHandlerRunsOnceAndShowsItsPage() {
    HttpRequest.Builder click =
        post("ann", "/filtered/later", FORM, "item=" + item).header("Accept", "text/html");
    CompletableFuture<HttpResponse<String>> first = sendAsync(click);
    await().until(() -> Handlers.RUNNING.containsKey(item));
    CompletableFuture<HttpResponse<String>> second = sendAsync(click);
    assertThat(send(click.copy().setHeader("Accept", JSON)).body()).contains("in-progress");
    Handlers.RUNNING.get(item).complete("paid");
    assertThat(second.join().body()).startsWith("paid").isEqualTo(first.join().body());
  }

  @Test
  void eachTabsTokenWorksOnceAndAFailedValidationDoesNotUseItUp() {
    for (String token : List.of(token(), token())) {
      String form = "_formToken=" + token + "&item=";
      ok(post("ann", "/filtered/form", FORM, form));
      String page = ok(post("ann", "/filtered/form", FORM, form + "tea"));
      assertThat(ok(post("ann", "/filtered/form", FORM, form + "tea")))
          .startsWith("tea")
          .isEqualTo(page);
    }
    assertThat(status(post("ann", "/filtered/form", FORM, "item=tea"))).isEqualTo(400);
  }

  @Test
  void anAnnotatedHandlerReplaysWhereTheFilterWouldRefuse() {
    assertThat(ok(order("ann", "both"))).isEqualTo(ok(order("ann", "both")));
  }

  @Test
  void anAnnotatedHandlerStillHonoursAnIdempotencyKey() {
    ok(order("ann", "both").header(KEY, item));
    assertThat(status(post("ann", "/filtered/both", JSON, "{}").header(KEY, item))).isEqualTo(422);
  }

  @Test
  void aDoubleClickOnAnAnnotatedHandlerStillShowsItsPage() {
    HttpRequest.Builder click =
        post("ann", "/filtered/page", FORM, "item=" + item).header("Accept", "text/html");
    assertThat(ok(click)).isEqualTo(ok(click));
  }

  private static String token() {
    return send(WebShop.get("/filtered/form").header("Authorization", "Bearer ann.1"))
        .headers()
        .firstValue("X-Form-Token")
        .orElseThrow();
  }
}
