package io.github.repeatguard.http.internal.request;

import static java.util.Objects.requireNonNullElse;

import io.github.repeatguard.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Tells callers apart who have no name and no session: by address, browser, cookies and
 * credentials. Two people may share a guess, so no response is ever replayed by it.
 */
final class Guess {
  /** Where proxies put the client's address. The first that is there counts. */
  private static final List<String> ADDRESS_HEADERS =
      List.of(
          "x-forwarded-for",
          "forwarded",
          "x-real-ip",
          "cf-connecting-ip",
          "true-client-ip",
          "fastly-client-ip",
          "x-client-ip",
          "x-envoy-external-address");

  /**
   * Cookies that scripts, load balancers and bot filters rewrite from one request to the next. Most
   * trackers start their names with an underscore.
   */
  private static final Pattern TRACKER =
      Pattern.compile(
          "^(_|ajs_|amp_|amplitude|mp_|ph_|rl_|s_|amcv|ai_(user|session)|utag_|intercom-|sbjs_|awsalb"
              + "|bm_|ak_bmsc|datadome|dt(pc|sa|latc|cookie)|rxv|rt$|adrum|mbox|optanon|optimizely"
              + "|hubspot|tk_|ga$|ga_|fp(id|lc|gsid))|analytic|tracking|telemetry|mixpanel|utm_");

  /** Cookies that look like a tracker's and are the application's own. */
  private static final Pattern APPLICATION =
      Pattern.compile("^__(host|secure)-|^_(?!hj).*_session(_?id)?$|csrf|xsrf|auth|token");

  private Guess() {}

  /** Returns a digest, so that no credential leaves this class. */
  static String at(RequestHead head) {
    Map<String, List<String>> traits = new HashMap<>();
    head.headers()
        .forEach(
            (name, values) -> {
              if (name.equals("user-agent") || HeaderRole.of(name) == HeaderRole.CREDENTIAL) {
                traits.put(name, values);
              }
            });
    List<String> cookies = steadyCookies(head);
    if (!cookies.isEmpty()) {
      traits.put("cookie", cookies);
    }
    return Key.of("guess", addressOf(head), traits).toString();
  }

  private static List<String> steadyCookies(RequestHead head) {
    List<String> steady = new ArrayList<>();
    for (String header : head.values("cookie")) {
      for (String cookie : header.split(";", -1)) {
        String name = HeaderValues.before('=', cookie).toLowerCase(Locale.ROOT);
        if (!name.isEmpty()
            && (!TRACKER.matcher(name).find() || APPLICATION.matcher(name).find())) {
          steady.add(cookie.strip());
        }
      }
    }
    Collections.sort(steady);
    return steady;
  }

  private static String addressOf(RequestHead head) {
    for (String name : ADDRESS_HEADERS) {
      String hop = HeaderValues.before(',', requireNonNullElse(head.first(name), ""));
      String address = name.equals("forwarded") ? HeaderValues.parameter(hop, "for") : hop;
      if (address != null && !address.isEmpty()) {
        return withoutPort(address);
      }
    }
    return head.peer();
  }

  /** Some proxies add the port, which differs between the two halves of a double click. */
  private static String withoutPort(String address) {
    if (address.startsWith("[")) {
      return HeaderValues.before(']', address.substring(1));
    }
    boolean ipv6 = address.indexOf(':') != address.lastIndexOf(':');
    return ipv6 ? address : HeaderValues.before(':', address);
  }
}
