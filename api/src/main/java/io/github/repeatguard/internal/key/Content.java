package io.github.repeatguard.internal.key;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks a value into its canonical encoding. Every value starts with a tag and says where it ends,
 * so different content never gives the same bytes. Stored keys depend on these bytes: they never
 * change, and docs/stored-format.md describes them.
 */
public final class Content {
  private static final int MAX_DEPTH = 100;

  /** A request less some of its top-level fields or entries. */
  public record Without(Object request, Set<String> ignored) {}

  /** Writes the values of one class. */
  interface Writer {
    void write(Content to, Object value);
  }

  final Encoding out = new Encoding();
  private int depth;

  private Content() {}

  /**
   * Returns the digest of a prefix and a value.
   *
   * @param use keeps the digests of different uses apart
   * @param root what to call the value in an error
   */
  public static byte[] digest(char use, Object prefix, String root, @Nullable Object value) {
    Content content = new Content();
    try {
      content.out.tag(use);
      content.write(prefix);
      content.write(value);
      return content.out.digest();
    } catch (Refusal refusal) {
      throw refusal.explain(root);
    }
  }

  void write(@Nullable Object value) {
    if (value instanceof String text) {
      out.tag('s');
      out.text(text);
    } else if (value instanceof Integer || value instanceof Long) {
      integer(((Number) value).longValue());
    } else if (value == null) {
      out.tag('0');
    } else {
      Writers.of(value.getClass()).write(this, value);
    }
  }

  void descend() {
    // The array of parts is a level here, but no nesting to the user.
    if (depth++ > MAX_DEPTH) {
      throw new Refusal("is nested more than " + MAX_DEPTH + " deep; pass an id or less of it");
    }
  }

  void ascend() {
    depth--;
  }

  void integer(long number) {
    out.tag('i');
    out.signed(number);
  }
}
