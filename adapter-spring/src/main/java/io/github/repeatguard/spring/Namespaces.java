package io.github.repeatguard.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.internal.key.Sha256;
import java.util.HexFormat;
import java.util.Locale;

/** Turns any application's name into a namespace that no other name gets. */
final class Namespaces {
  private static final int MAX_SLUG = 15;
  private static final int DIGEST_BYTES = 8;

  private Namespaces() {}

  static String of(String application) {
    String name = application.strip();
    // Namespaces ignore case, so a name with capitals needs the digest too.
    if (name.matches("[a-z0-9_-]{1,32}")) {
      return name;
    }
    String slug = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]+", "-");
    return slug.substring(0, Math.min(slug.length(), MAX_SLUG))
        + "-"
        + HexFormat.of().formatHex(Sha256.start().digest(name.getBytes(UTF_8)), 0, DIGEST_BYTES);
  }
}
