package io.github.repeatguard.internal.key;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks a value into its canonical encoding. Every value starts with a tag and says where it ends,
 * so different content never gives the same bytes. Stored keys depend on these bytes: they never
 * change, and docs/stored-format.md describes them.
 */
public final class Content {
  private static final int MAX_DEPTH = 100;

  /** A value of at least this many bytes is measured only once, however often it is shared. */
  private static final int REMEMBERED_BYTES = 64 << 10;

  /** A request less some of its top-level fields or entries. */
  public record Without(Object request, Set<String> ignored) {}

  /** A method's signature, as the part that comes before the list of its arguments. */
  public record Signature(String text) {}

  /** Writes the values of one class. */
  interface Writer {
    void write(Content to, Object value);
  }

  final Encoding out;
  final Namesakes.Place place;

  /** The records and plain objects that are being written, outermost first. */
  final List<Object> enclosing = new ArrayList<>();

  /** The sizes of large values, in a walk that only measures. */
  private final @Nullable Map<Object, Long> sizes;

  private int depth;

  private Content(Encoding out, String operation, @Nullable Map<Object, Long> sizes) {
    this.out = out;
    this.place = new Namesakes.Place(operation);
    this.sizes = sizes;
  }

  /**
   * Reads the key adapters from the class path now, since the first key may be on an event loop.
   */
  public static void findAdapters() {
    var unused = Writers.adaptersFor(Object.class);
  }

  /**
   * Returns the digest of a prefix and a value.
   *
   * @param use keeps the digests of different uses apart
   * @param prefix the operation, for a digest that starts a key
   * @param root what to call the value in an error
   */
  public static byte[] digest(char use, Object prefix, String root, @Nullable Object value) {
    return digest(use, prefix, root, value, prefix instanceof String operation ? operation : "");
  }

  /** Returns the same digest, for a value that adds to a key of that operation. */
  public static byte[] digest(
      char use, Object prefix, String root, @Nullable Object value, String operation) {
    // A small graph that shares its objects can have a huge encoding. So once the content turns out
    // to be large, a second walk measures it, which visits each large object only once.
    Runnable measure =
        () ->
            new Content(Encoding.measuring(), "", new IdentityHashMap<>())
                .walk(use, prefix, root, value);
    return new Content(new Encoding(measure), operation, null)
        .walk(use, prefix, root, value)
        .digest();
  }

  private Encoding walk(char use, Object prefix, String root, @Nullable Object value) {
    try {
      out.tag(use);
      place.enterPart(use);
      write(prefix);
      write(value);
      return out;
    } catch (UnusableContentException unusable) {
      throw unusable.explain(root);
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
    } else if (sizes == null) {
      Writers.of(value.getClass()).write(this, value);
    } else {
      measure(value, sizes);
    }
  }

  /** Goes one level down, and returns that level. */
  int descend() {
    // One more than the limit, since the array of a key's parts is not the user's nesting.
    if (depth++ > MAX_DEPTH) {
      throw new UnusableContentException(
          "is nested more than " + MAX_DEPTH + " deep; pass an id or less of it");
    }
    return depth;
  }

  void ascend() {
    depth--;
  }

  void integer(long number) {
    out.tag('i');
    out.signed(number);
  }

  private void measure(Object value, Map<Object, Long> sizes) {
    Long known = sizes.get(value);
    if (known != null) {
      out.skip(known);
      return;
    }
    long start = out.length();
    Writers.of(value.getClass()).write(this, value);
    if (out.length() - start >= REMEMBERED_BYTES) {
      sizes.put(value, out.length() - start);
    }
  }
}
