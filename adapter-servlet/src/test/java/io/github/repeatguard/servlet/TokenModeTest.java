package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenModeTest extends TwoServers {
  private static final Call PAGE = Call.get("/form/pay").by("ann");
  private static final Call PAY = Call.post("/form/pay").by("ann");

  @Test
  void twoTabsHaveTwoTokensThatWorkOnceEach() {
    Call left = PAY.form("item=tea&_formToken=" + PAGE.to(one).token());
    Call right = PAY.form("item=tea&_formToken=" + PAGE.to(two).token());
    assertThat(right.to(one).body()).isEqualTo("run 1");
    assertThat(left.to(two).body()).isEqualTo("run 2");
    assertReplayed("run 1", right.to(two));
    assertReplayed("run 2", left.to(one));
  }

  @Test
  void everyResponseCarriesAFreshTokenThatWorks() {
    Call.Reply refusal = PAY.to(one);
    Call.Reply success = PAY.token(refusal.token()).to(two);
    Call.Reply replay = PAY.token(refusal.token()).to(one);
    assertRefused(Refusal.INVALID_TOKEN, refusal);
    assertThat(PAY.token(success.token()).to(one).body()).isEqualTo("run 2");
    assertThat(PAY.token(replay.token()).to(one).body()).isEqualTo("run 3");
  }

  @Test
  void aResetOrAnErrorPageKeepsTheNextToken() {
    handle((request, response) -> response.reset());
    Call.Reply reset = PAY.token(PAGE.to(one).token()).to(one);
    handle(
        (request, response) -> {
          if (request.getDispatcherType() == DispatcherType.REQUEST) {
            throw new IOException("no");
          }
        });
    Call.Reply failed = PAY.token(reset.token()).to(one);
    assertThat(failed.status()).isEqualTo(500);
    assertThat(failed.token()).hasSize(32);
  }

  @Test
  void anUnknownForeignOrExpiredTokenGets400() {
    String token = PAGE.to(one).token();
    assertRefused(Refusal.INVALID_TOKEN, PAY.token("x".repeat(32)).to(two));
    assertRefused(Refusal.INVALID_TOKEN, PAY.key("k1").to(two));
    assertRefused(Refusal.INVALID_TOKEN, Call.post("/form/pay").by("bob").token(token).to(two));
    assertRefused(Refusal.INVALID_TOKEN, Call.post("/form/ship").by("ann").token(token).to(two));
    pass(Duration.ofHours(2).plusSeconds(1));
    assertRefused(Refusal.INVALID_TOKEN, PAY.token(token).to(two));
    assertThat(runs).hasValue(0);
  }

  @Test
  void aUsedTokenWithOtherContentGets422() {
    Call pay = PAY.token(PAGE.to(one).token());
    pay.to(one);
    assertRefused(Refusal.MISMATCH, pay.body("other").to(two));
  }

  @Test
  void aTokenThatOneTenantHasUsedGivesAnotherNeitherItsResponseNorASuccess() {
    Call pay = PAY.token(PAGE.to(one).token());
    pay.header("X-Tenant-Id", "a").to(one);
    assertRefused(Refusal.MISMATCH, pay.header("X-Tenant-Id", "b").to(two));
    assertReplayed("run 1", pay.header("X-Tenant-Id", "a").to(two));
  }

  @Test
  void aStrangersTokenBelongsToTheSession() {
    Call.Reply page = Call.get("/form/pay").to(one);
    Call pay = Call.post("/form/pay").token(page.token());
    assertRefused(Refusal.INVALID_TOKEN, pay.to(one));
    assertThat(pay.header("Cookie", page.cookie()).to(one).body()).isEqualTo("run 1");
    assertReplayed("run 1", pay.header("Cookie", page.cookie()).to(one));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/upload/a", "/form/pay"})
  void anUploadCarriesItsTokenInAField(String path) {
    filter(builder -> builder.formTokenPaths("/upload/*"));
    String token = Call.get(path).by("ann").to(one).token();
    Call call = Call.post(path).by("ann");
    assertThat(call.upload("one", "_formToken", token, "x").to(one).body()).isEqualTo("run 1");
    assertReplayed("run 1", call.upload("two", "_formToken", token, "x").to(two));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/form/pay", "/form/pay/", "form/pay?step=2", "/app/form/pay"})
  void aTemplateOnAnotherPageGetsAToken(String target) {
    one.handler = (in, out) -> out.getWriter().print(RepeatGuardFilter.token(in, target));
    assertThat(PAY.token(Call.get("/cart").by("ann").to(one).body()).to(two).body())
        .isEqualTo("run 1");
  }

  @Test
  void aFormThatFailsValidationWith200RunsOnceCorrected() {
    handle(
        (request, response) -> {
          boolean valid = !request.getParameter("card").isEmpty();
          response.getWriter().print(valid ? "paid" : "enter a card");
          if (!valid) {
            RepeatGuardFilter.release(request);
          }
        });
    Call pay = PAY.token(PAGE.to(one).token());
    for (Call call : List.of(pay, KEYED, ORDER.browser())) {
      assertThat(call.form("card=").to(one).body()).isEqualTo("enter a card");
      assertThat(call.form("card=").to(two).replayed()).isFalse();
      assertThat(call.form("card=42").to(two).body()).isEqualTo("paid");
      assertReplayed("paid", call.form("card=42").to(one));
    }
  }
}
