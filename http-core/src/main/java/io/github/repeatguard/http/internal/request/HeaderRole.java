package io.github.repeatguard.http.internal.request;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** What a header's name says about its part in a key. Changing these rules changes stored keys. */
enum HeaderRole {
  /** Names a tenant, organization, account or workspace. */
  TENANT,
  /** Names a user, as a gateway that has signed them in does. */
  USER,
  /** Changes what the request means, as a method override or an upload's offset does. */
  CONTENT,
  /** Holds a secret of the caller's, which may be renewed between a request and its retry. */
  CREDENTIAL,
  NONE;

  /** A name with one of these words describes one attempt, so it never tells requests apart. */
  private static final Pattern PER_ATTEMPT =
      words(
          "(trace|span|correlation)\\w*|request-?id|(retry|retries|attempts?)(count)?|nonce"
              + "|\\w*captcha|turnstile|time(stamp|zone|out)?|tz|utc|date|signature|sig|hmac");

  private static final Pattern SECRET = words("\\w*token|jwt|secret|password|session(id)?");
  private static final Pattern OF_TENANT =
      words("\\w*(tenant|organi[sz]ation|workspace)\\w*|x?(org|(sub)?account)(u?u?id|name|code)?");
  private static final Pattern OF_USER =
      Pattern.compile("(^|-)(x|end)?user(-?(id|uid|uuid|guid|identifier|name|login|email))?$");
  private static final Pattern OF_CONTENT =
      words(
          "method-?override|http-method|upload|chunk|offset|range|part-?number|file-?name"
              + "|^(content-disposition|slug|destination|if-match|soapaction|x-amz-target"
              + "|ce-(id|source|type|subject))$");

  /** Clients choose the names, so only so many are remembered. */
  private static final int MOST_REMEMBERED = 500;

  private static final int LONGEST_NAME = 100;
  private static final Map<String, HeaderRole> KNOWN = new ConcurrentHashMap<>();

  /** Returns the role of a name in lower case. */
  static HeaderRole of(String name) {
    if (name.length() > LONGEST_NAME) {
      return NONE;
    }
    HeaderRole role = KNOWN.get(name);
    if (role == null) {
      role = classify(name.replaceAll("[^a-z0-9]+", "-"));
      if (KNOWN.size() < MOST_REMEMBERED) {
        KNOWN.put(name, role);
      }
    }
    return role;
  }

  private static HeaderRole classify(String name) {
    // Sec-Fetch-User says that a person clicked, and not who.
    if (name.startsWith("sec-") || PER_ATTEMPT.matcher(name).find()) {
      return NONE;
    } else if (name.equals("authorization") || SECRET.matcher(name).find()) {
      return CREDENTIAL;
    } else if (OF_TENANT.matcher(name).find()) {
      return TENANT;
    } else if (OF_USER.matcher(name).find()) {
      return USER;
    } else if (OF_CONTENT.matcher(name).find()) {
      return CONTENT;
    }
    return name.endsWith("key") ? CREDENTIAL : NONE;
  }

  /** Returns a pattern that finds any of the alternatives as whole words of a name. */
  private static Pattern words(String alternatives) {
    return Pattern.compile("(^|-)(" + alternatives + ")(-|$)");
  }
}
