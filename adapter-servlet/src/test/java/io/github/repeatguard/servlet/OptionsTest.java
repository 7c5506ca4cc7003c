package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest extends TwoServers {
  private boolean guarded(String method, String path) {
    Call call = Call.post(path).method(method).by("ann");
    assertThat(call.to(one).status()).isEqualTo(200);
    return call.to(two).status() == 409;
  }

  @Test
  void onlyPostAndPatchAreGuardedUnlessMoreAreAskedFor() {
    assertThat(List.of("POST", "PATCH", "PUT", "DELETE"))
        .filteredOn(method -> guarded(method, "/a"))
        .containsExactly("POST", "PATCH");
    filter(builder -> builder.methods(" put", "Delete"));
    assertThat(List.of("POST", "PUT", "DELETE"))
        .filteredOn(method -> guarded(method, "/b"))
        .containsExactly("PUT", "DELETE");
  }

  @Test
  void includesAndExcludesMatchTheDecodedPath() {
    filter(
        builder ->
            builder
                .include("/api/**", " pay/ ", "*.do", "/o/{id}/ship")
                .exclude("/api/search/*", "/form/free"));
    assertThat(
            List.of(
                "/api",
                "/api/a/b",
                "/%61pi/c",
                "/pay",
                "/pay/",
                "/pay;v=1",
                "/x/y.do",
                "/o/7/ship"))
        .allMatch(path -> guarded("POST", path));
    assertThat(
            List.of("/apiary", "/pay/more", "/o/7", "/api/search", "/api/search/a", "/form/free"))
        .noneMatch(path -> guarded("POST", path));
    assertRefused(Refusal.INVALID_TOKEN, Call.post("/form/a").to(one));
  }

  @Test
  void skippingTheDigestLeavesKeysInForce() {
    filter(builder -> builder.skipDigestWhen(request -> true));
    assertThat(guarded("POST", "/a")).isFalse();
    KEYED.to(one);
    assertReplayed("run 3", KEYED.to(two));
  }

  @Test
  void aPathMayRequireAKey() {
    filter(builder -> builder.requireKeyPaths("/orders"));
    assertRefused(Refusal.MISSING_KEY, ORDER.to(one));
    assertThat(KEYED.to(one).status()).isEqualTo(200);
  }

  @Test
  void refusalsCanBeReplaced() {
    filter(
        builder ->
            builder.onRefusal((refusal, request, response) -> response.getWriter().print(refusal)));
    ORDER.to(one);
    Call.Reply reply = ORDER.to(two);
    assertThat(reply.status()).isEqualTo(409);
    assertThat(reply.body()).isEqualTo("ALREADY_DONE");
  }

  @Test
  void aStoreThatIsDownGives503AndRunsNothingButPagesStillLoad() {
    Call pay = Call.post("/form/a").by("ann").token(Call.get("/form/a").by("ann").to(one).token());
    storeDown.set(true);
    List.of(ORDER, KEYED, pay).forEach(call -> assertRefused(Refusal.STORE_FAILURE, call.to(one)));
    Call.Reply page = Call.get("/form/a").by("ann").to(one);
    storeDown.set(false);
    assertThat(page.status()).isEqualTo(200);
    assertThat(page.token()).isNull();
    assertThat(pay.to(two).body()).isEqualTo("run 1");
  }

  @Test
  void twoFiltersInARowGuardOnce() {
    Filter outer = one.filter;
    Filter inner = two.filter;
    one.filter = (in, out, chain) -> outer.doFilter(in, out, (a, b) -> inner.doFilter(a, b, chain));
    assertThat(KEYED.to(one).body()).isEqualTo("run 1");
    assertReplayed("run 1", KEYED.to(one));
  }

  @Test
  void initParametersFindTheStoreAndSetTheOptions() throws ServletException {
    Filter filter =
        fromWebXml(
            Map.of(
                "repeatguard.url",
                "memory:",
                "exclude",
                "/a,\n  /b",
                "max-body-size",
                " 1 kb ",
                "accept-loss",
                "true",
                "id-window",
                "1h"));
    one.filter = filter;
    KEYED.to(one);
    assertReplayed("run 1", KEYED.to(one));
    assertThat(ORDER.body("x".repeat(1024)).to(one).status()).isEqualTo(200);
    assertRefused(Refusal.TOO_LARGE, ORDER.body("x".repeat(1025)).to(one));
    assertThat(Call.post("/b").body("x".repeat(1025)).to(one).status()).isEqualTo(200);
    filter.destroy();
  }

  @ParameterizedTest
  @CsvSource({
    "max-body-size, 1.5GB, whole number",
    "max-form-size, 0, must be from 1",
    "exlude, /a, no init parameter \"exlude\"",
    "include, /a*b, path pattern",
    "methods, POST;PUT, Cannot guard",
    "spill-directory, /no/such/folder, must exist",
    "lease, 5, needs a unit"
  })
  void aBadInitParameterStopsStartUpAndSaysWhy(String name, String value, String reason) {
    assertThatThrownBy(() -> fromWebXml(Map.of("url", "memory:", name, value)))
        .isInstanceOf(ServletException.class)
        .hasMessageContaining(reason);
  }

  private Filter fromWebXml(Map<String, String> parameters) throws ServletException {
    Filter filter = new RepeatGuardFilter();
    filter.init(
        new FilterConfig() {
          @Override
          public String getFilterName() {
            return "repeatguard";
          }

          @Override
          public ServletContext getServletContext() {
            return one.context;
          }

          @Override
          public String getInitParameter(String name) {
            return parameters.get(name);
          }

          @Override
          public Enumeration<String> getInitParameterNames() {
            return Collections.enumeration(parameters.keySet());
          }
        });
    return filter;
  }
}
