package io.github.repeatguard.jdbc;

import io.github.repeatguard.internal.text.TypedUrl;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * How one driver reads its URL, and what it needs to be told.
 *
 * @param unescape reads an option's value as the driver would, so the application's URL works as is
 * @param addDefaults adds time-outs and the like to the URL's options, which win
 */
record UrlRules(
    String artifact,
    BiFunction<TypedUrl, String, String> unescape,
    Consumer<Map<String, String>> addDefaults) {

  /** Decodes escapes, and takes a plus sign for a space. */
  static String formDecoded(TypedUrl url, String value) {
    return url.decode(value.replace('+', ' '));
  }

  /**
   * Has the server verified when the URL names a certificate to trust. It also corrects the case of
   * both names, since a driver ignores one that it does not know.
   */
  static void verifyIfGiven(
      Map<String, String> options, String certificate, String mode, String verified) {
    String trusted = options.remove(certificate);
    String chosen = options.remove(mode);
    if (trusted != null) {
      options.put(certificate, trusted);
    }
    if (trusted != null || chosen != null) {
      options.put(mode, chosen != null ? chosen : verified);
    }
  }
}
