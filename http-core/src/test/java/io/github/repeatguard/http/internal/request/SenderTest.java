package io.github.repeatguard.http.internal.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.Caller;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SenderTest {
  private static final Key ORDER = Key.of("order", "tea");

  private static Sender sender(String user, String... headers) {
    Map<String, List<String>> map = new HashMap<>();
    for (int i = 0; i < headers.length; i += 2) {
      map.put(headers[i].toLowerCase(Locale.ROOT), List.of(headers[i + 1]));
    }
    RequestHead head = new RequestHead("POST", "/pay", "", "Shop.example", "192.0.2.1", map);
    return new Sender(head, Sender.headerNames(List.of(" X-Shop ")), null, user, () -> null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-Tenant-Id",
        "X-TenantID",
        "Tenant",
        "tenant_id",
        "__tenant",
        "Abp.TenantId",
        "X-Okapi-Tenant",
        "X-Tenant-Schema",
        "Fineract-Platform-TenantId",
        "X-Org",
        "X-Org-Id",
        "X-Scope-OrgID",
        "OpenAI-Organization",
        "X-Organisation-Code",
        "Stripe-Account",
        "X-AccountId",
        "X-Workspace-Slug",
        "X-User-Id",
        "X-UserID",
        "user_id",
        "X-Forwarded-User",
        "X-Auth-Username",
        "X-Shop"
      })
  void aHeaderThatSaysWhoseRequestItIsSetsKeysAndResultsApart(String name) {
    Sender a = sender("admin", name, "a", "Idempotency-Key", "k");
    Sender b = sender("admin", name, "b", "Idempotency-Key", "k");
    assertThat(a.withHeaders(ORDER)).isNotEqualTo(b.withHeaders(ORDER));
    assertThat(a.idempotentKey("pay").toString()).isNotEqualTo(b.idempotentKey("pay").toString());
    assertThat(a.caller().owner()).isNotEqualTo(b.caller().owner());
    assertThat(a.caller().id()).isEqualTo("user:admin");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-HTTP-Method-Override",
        "X-HTTP-Method",
        "X-Method-Override",
        "Upload-Offset",
        "Upload-Length",
        "X-Goog-Upload-Offset",
        "Content-Range",
        "Range",
        "X-Chunk-Index",
        "X-File-Name",
        "SOAPAction",
        "X-Amz-Target",
        "If-Match",
        "ce-id"
      })
  void aHeaderThatChangesTheMeaningIsPartOfTheContent(String name) {
    Sender a = sender("ann", name, "1", "Idempotency-Key", "k");
    Sender b = sender("ann", name, "2", "Idempotency-Key", "k");
    assertThat(a.withHeaders(ORDER)).isNotEqualTo(b.withHeaders(ORDER));
    assertThat(a.idempotentKey("pay"))
        .as("one key with two fingerprints")
        .hasToString(b.idempotentKey("pay").toString())
        .isNotEqualTo(b.idempotentKey("pay"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "traceparent",
        "X-B3-TraceId",
        "X-Request-Id",
        "X-Correlation-Id",
        "X-Amzn-Trace-Id",
        "X-Retry-Count",
        "amz-sdk-request",
        "X-Tenant-Trace-Id",
        "X-Account-Request-Id",
        "X-Org-Retry-Count",
        "X-Tenant-Token",
        "X-Upload-Attempt",
        "X-Timezone-Offset",
        "X-User-Token",
        "X-User-Agent",
        "User-Agent",
        "Sec-Fetch-User",
        "Origin",
        "X-Original-URI",
        "X-Real-IP",
        "X-Forwarded-For",
        "Authorization",
        "Accept-Ranges"
      })
  void aHeaderThatMayChangeBetweenRetriesLeavesANamedCallersKeysAlone(String name) {
    Sender with = sender("ann", name, "1", "Idempotency-Key", "k");
    assertThat(with.withHeaders(ORDER)).isEqualTo(ORDER);
    assertThat(with.caller()).isEqualTo(new Caller("user:ann", "shop.example user:ann"));
    assertThat(with.idempotentKey("pay", "tea"))
        .isEqualTo(Key.id("pay", "k").scopedBy("user:ann").withFingerprint("tea"));
  }

  @Test
  void aBlankHeaderOrOneThatRepeatsThePrincipalScopesNothing() {
    assertThat(sender("ann", "X-User-Id", "ann", "X-Tenant-Id", " ").tenantScope()).isNull();
    assertThat(sender("ann", "X-Tenant-Id", "ann").tenantScope()).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "_ga",
        "_ga_X1Y2",
        "_gid",
        "_gat_UA-1",
        "_fbp",
        "_uetsid",
        "_clsk",
        "_dd_s",
        "_hjSession_12",
        "__hssc",
        "__cf_bm",
        "__utmb",
        "_pk_ses.1.a",
        "AWSALB",
        "ajs_anonymous_id",
        "mp_a_mixpanel",
        "AMP_12",
        "ph_phc_posthog",
        "ai_session",
        "s_sq",
        "analytics_session_id"
      })
  void aTrackersCookieIsNoPartOfTheGuess(String name) {
    assertThat(sender(null, "Cookie", name + "=1; cart=7").caller())
        .isEqualTo(sender(null, "Cookie", "cart=7; " + name + "=2").caller())
        .isEqualTo(sender(null, "Cookie", "cart=7").caller());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JSESSIONID",
        "cart",
        "_shop_session",
        "__session",
        "__Host-id",
        "_csrf",
        "_oauth2_proxy"
      })
  void anApplicationsCookieTellsStrangersApart(String name) {
    assertThat(sender(null, "Cookie", name + "=1").caller())
        .isNotEqualTo(sender(null, "Cookie", name + "=2").caller());
  }

  @Test
  void aSessionsCallerHasTheNameThatStoredTokensWereIssuedTo() {
    Sender sender = new Sender(sender(null).head(), Set.of(), null, null, () -> "abc");
    assertThat(sender.caller().id()).matches("session:[0-9a-f]{64}");
  }

  @Test
  void aListOrAPatternIsRefusedAsAHeadersName() {
    for (String typed : List.of("X-A, X-B", "X-Shop-*", "X-Shop:", " ")) {
      assertThatThrownBy(() -> Sender.headerNames(List.of(typed)))
          .hasMessageContaining("such as X-Shop-Id");
    }
  }
}
