package io.github.repeatguard;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.key.Content;
import io.github.repeatguard.internal.store.KeyAccess;
import io.github.repeatguard.internal.text.Printable;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names a request. A key is an immutable SHA-256 digest, taken at once, so equal content gives the
 * same key in every JVM and later changes to that content do not matter.
 *
 * <p>Maps and sets ignore order; lists, arrays and other collections keep it. Integers compare by
 * value, {@code BigDecimal} ignores scale, and enums go by name. Records and plain objects go by
 * their simple class name and their fields, less static, transient and {@link KeyIgnore} ones.
 *
 * <p>What has no stable content (a stream, a lambda, a proxy, a bare {@code Object}, a cycle,
 * nesting past 100, more than 256 MiB) gives an {@link IllegalArgumentException} with its path.
 */
public final class Key {
  private static final int MAX_SLUG = 30;
  private static final int MAX_REFERENCE_OPERATION = 80;
  private static final Pattern REFERENCE = Pattern.compile("([\\w.-]{1,80}):(\\p{XDigit}{64})");

  /** Marks a parsed key, whose digest already holds its tenant. No real tenant is blank. */
  private static final String PARSED = "";

  static final KeyAccess ACCESS =
      new KeyAccess() {
        @Override
        public Address address(Key key, String namespace) {
          return new Address(
              key.in(namespace), key.byId, key.fingerprint(), key.byId ? key.withoutTenant : null);
        }

        @Override
        public Key formToken(String user, String form, String token) {
          return Key.formToken(user, form, token);
        }
      };

  private final String operation;
  private final boolean byId;
  private final byte[] digest;
  private final byte @Nullable [] fingerprint;

  /** The tenant that it was last put in, or {@link #PARSED}. */
  private final @Nullable String tenant;

  /** The same key as it would be with no tenant, or null if it has none. */
  private final @Nullable Key withoutTenant;

  private Key(String operation, boolean byId, byte[] digest, byte @Nullable [] fingerprint) {
    this(operation, byId, digest, fingerprint, null, null);
  }

  private Key(
      String operation,
      boolean byId,
      byte[] digest,
      byte @Nullable [] fingerprint,
      @Nullable String tenant,
      @Nullable Key withoutTenant) {
    this.tenant = tenant;
    this.withoutTenant = withoutTenant;
    this.operation = operation;
    this.byId = byId;
    this.digest = digest;
    this.fingerprint = fingerprint;
  }

  /**
   * Names a request by its content. Repeats are refused for the policy's content window.
   *
   * @param operation names the work, such as {@code ship-order}
   * @param parts what makes the request distinct, the user included; none may be null
   */
  public static Key of(String operation, Object... parts) {
    checkOperation(operation);
    for (int i = 0; parts == null || i < parts.length; i++) {
      if (parts == null || parts[i] == null) {
        throw new IllegalArgumentException(
            "parts[" + i + "] of a key is null; pass an Optional if it may be absent");
      }
    }
    return new Key(operation, false, Content.digest('C', operation, "parts", parts), null);
  }

  /**
   * Names a request by an id that its sender made unique. Repeats are refused for the policy's id
   * window.
   *
   * @throws IllegalArgumentException if the id is null, blank or empty
   */
  public static Key id(String operation, @Nullable Object id) {
    checkOperation(operation);
    byte[] digest = Content.digest('I', operation, "id", present("id", id));
    return new Key(operation, true, digest, null);
  }

  /**
   * Returns the key of a {@linkplain #reference reference}, for {@link RepeatGuard#inspect}, {@link
   * RepeatGuard#forceRelease} and {@link RepeatGuard#markDone}. It has no fingerprint. Spaces,
   * quotes and brackets around the reference are ignored.
   *
   * @throws IllegalArgumentException if the text is no reference
   */
  public static Key parse(String reference) {
    String text = reference.strip();
    Matcher parts =
        REFERENCE.matcher(
            text.length() > 200 ? "" : text.replaceAll("^[\\s\"'`(<]+|[\\s\"'`)>.,]+$", ""));
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "\""
              + Printable.of(text)
              + "\" is no key reference, which is an operation, one colon and 64 hex digits");
    }
    return new Key(
        parts.group(1), true, HexFormat.of().parseHex(parts.group(2)), null, PARSED, null);
  }

  /**
   * Returns this key as one tenant's own. Unlike {@link #scopedBy}, it can be introduced while a
   * store is in use: an id that is recorded with no tenant is {@link Outcome.InDoubt} for all.
   *
   * @throws IllegalArgumentException if the tenant is null or blank
   */
  public Key inTenant(String tenant) {
    var unused = present("tenant", tenant);
    if (tenant.equals(this.tenant) || PARSED.equals(this.tenant)) {
      return this;
    }
    byte[] scoped = Content.digest('W', digest, "tenant", tenant);
    return new Key(
        operation, byId, scoped, fingerprint, tenant, withoutTenant == null ? this : withoutTenant);
  }

  /**
   * Returns this key as one user's own.
   *
   * @throws IllegalArgumentException if the caller is null, blank or empty
   */
  public Key scopedBy(@Nullable Object caller) {
    byte[] scoped = Content.digest('S', digest, "caller", present("caller", caller), operation);
    return new Key(
        operation,
        byId,
        scoped,
        fingerprint,
        tenant,
        withoutTenant == null ? null : withoutTenant.scopedBy(caller));
  }

  /**
   * Returns this key with content that must match for a repeat to count as the same request. Any
   * other use of the key gets {@link Outcome.Mismatch}. It takes the place of an earlier
   * fingerprint.
   */
  public Key withFingerprint(@Nullable Object... content) {
    return new Key(
        operation,
        byId,
        digest,
        Content.digest('F', "", "fingerprint", content, operation),
        tenant,
        withoutTenant);
  }

  /** Returns the operation as it was given. */
  public String operation() {
    return operation;
  }

  /**
   * Returns the operation and the digest, as messages and log lines show them and {@link #parse}
   * reads them. It holds none of the request's content, and only ASCII letters, digits and {@code
   * _.-:}, with {@code -} for any other character of the operation.
   */
  public String reference() {
    char[] name =
        operation.substring(0, Math.min(operation.length(), MAX_REFERENCE_OPERATION)).toCharArray();
    for (int i = 0; i < name.length; i++) {
      name[i] = name[i] == '.' || slugOf(name[i]) != '-' ? name[i] : '-';
    }
    return new String(name) + ":" + HexFormat.of().formatHex(digest);
  }

  /** Keys are equal if their digests and their fingerprints are. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that
        && Arrays.equals(digest, that.digest)
        && Arrays.equals(fingerprint, that.fingerprint);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(digest);
  }

  /** Returns the operation and the digest, and none of the content. */
  @Override
  public String toString() {
    return Printable.of(operation) + ":" + HexFormat.of().formatHex(digest);
  }

  static Key formToken(String user, String form, String token) {
    Object[] parts = {present("user", user), present("form", form), token};
    return new Key("form", true, Content.digest('T', "", "parts", parts), null);
  }

  static byte[] ownerDigest(Object caller) {
    return Content.digest('O', "", "caller", present("caller", caller));
  }

  byte @Nullable [] fingerprint() {
    return fingerprint;
  }

  /** Returns {@code namespace:slug:digest}, which is at most 128 characters. */
  String in(String namespace) {
    byte[] name = new byte[namespace.length() + MAX_SLUG + 2 + 2 * digest.length];
    int end = 0;
    for (; end < namespace.length(); end++) {
      name[end] = (byte) namespace.charAt(end);
    }
    name[end++] = ':';
    for (int i = 0; i < Math.min(operation.length(), MAX_SLUG); i++) {
      name[end++] = slugOf(operation.charAt(i));
    }
    name[end++] = ':';
    for (byte b : digest) {
      name[end++] = (byte) HexFormat.of().toHighHexDigit(b);
      name[end++] = (byte) HexFormat.of().toLowHexDigit(b);
    }
    return new String(name, 0, end, ISO_8859_1);
  }

  static void checkOperation(String operation) {
    if (operation == null || operation.isBlank()) {
      throw new IllegalArgumentException(
          "A key's operation is null or blank; name the work, such as \"ship-order\"");
    }
  }

  private static byte slugOf(char c) {
    if (c >= 'A' && c <= 'Z') {
      return (byte) (c - 'A' + 'a');
    }
    return (byte) ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ? c : '-');
  }

  private static Object present(String name, @Nullable Object value) {
    if (isMissing(value)) {
      throw new IllegalArgumentException(
          "A key's "
              + name
              + " is null, blank or empty, so all such requests would share one key;"
              + " refuse the request or give it one");
    }
    return requireNonNull(value);
  }

  private static boolean isMissing(@Nullable Object value) {
    return value == null
        || (value instanceof CharSequence text && text.toString().isBlank())
        || (value instanceof Optional<?> optional && isMissing(optional.orElse(null)))
        || (value instanceof Collection<?> collection && collection.isEmpty())
        || (value instanceof Map<?, ?> map && map.isEmpty())
        || (value.getClass().isArray() && Array.getLength(value) == 0);
  }
}
