package io.github.repeatguard.internal.key;

import io.github.repeatguard.internal.key.Content.Writer;
import io.github.repeatguard.spi.KeyAdapter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how each class is encoded in a key. */
final class Writers {
  private static final @Nullable ClassLoader OWN_LOADER = Writers.class.getClassLoader();

  /** For the JDK's classes and the like, where a ClassValue would keep our class loader alive. */
  private static final Map<Class<?>, Writer> LASTING = new ConcurrentHashMap<>();

  /** For classes that may be unloaded before ours, which a map would keep alive. */
  private static final ClassValue<Writer> UNLOADABLE =
      new ClassValue<>() {
        @Override
        protected Writer computeValue(Class<?> type) {
          return choose(type);
        }
      };

  /** Kept, since finding them reads the class path, and a new class may come on an event loop. */
  private static volatile @Nullable List<KeyAdapter> ownAdapters;

  /** Writes what an adapter puts in the place of a value. */
  private record Adapted(KeyAdapter adapter) implements Writer {
    @Override
    public void write(Content to, Object value) {
      Object content = contentOf(value);
      if (content == null || !(of(content.getClass()) instanceof Adapted)) {
        to.write(content);
      } else {
        // Counts as a level, or two adapters could pass a value back and forth for ever.
        to.descend();
        to.write(content);
        to.ascend();
      }
    }

    @Nullable Object contentOf(Object value) {
      try {
        return adapter.contentOf(value);
      } catch (Exception e) {
        throw new UnusableContentException(
            "(" + value.getClass().getName() + ") cannot be read", e);
      }
    }
  }

  /** Writes a container or a value whose class adds fields, such as a list with a customer. */
  private record Extended(FieldWriter added, Writer base) implements Writer {
    @Override
    public void write(Content to, Object value) {
      to.out.tag('x');
      added.write(to, value);
      base.write(to, value);
    }
  }

  private Writers() {}

  static Writer of(Class<?> type) {
    Writer writer = LASTING.get(type);
    if (writer != null) {
      return writer;
    } else if (type.isHidden() || !outlivesUs(type.getClassLoader())) {
      return UNLOADABLE.get(type);
    }
    // Choosing can ask for other writers, which computeIfAbsent does not allow.
    writer = choose(type);
    LASTING.put(type, writer);
    return writer;
  }

  static Writer refusing(Class<?> type, String problem) {
    String reason = "(" + type.getName() + ") " + problem;
    return (to, value) -> {
      throw new UnusableContentException(reason);
    };
  }

  /** Returns whether a class loader lives at least as long as the one that loaded this class. */
  private static boolean outlivesUs(@Nullable ClassLoader loader) {
    return loader == null
        || isSameOrAncestor(loader, OWN_LOADER)
        || isSameOrAncestor(loader, ClassLoader.getSystemClassLoader());
  }

  private static boolean isSameOrAncestor(ClassLoader loader, @Nullable ClassLoader other) {
    return other != null && (other == loader || isSameOrAncestor(loader, other.getParent()));
  }

  private static Writer choose(Class<?> type) {
    if (type == Object[].class) {
      // It carries a key's parts, so no adapter may speak for it.
      return ContainerWriters::array;
    } else if (type == Content.Without.class) {
      return (to, without) -> without(to, (Content.Without) without);
    } else if (type == Content.Signature.class) {
      return (to, signature) -> {
        String text = ((Content.Signature) signature).text();
        to.place.enterMethod(text);
        to.write(text);
      };
    }
    List<KeyAdapter> adapters = adaptersFor(type);
    if (adapters.size() > 1) {
      List<String> names = adapters.stream().map(each -> each.getClass().getName()).toList();
      return refusing(type, "has several key adapters, " + names + "; keep one");
    }
    KeyAdapter adapter = adapters.isEmpty() ? LibraryAdapter.of(type) : adapters.get(0);
    return adapter != null ? new Adapted(adapter) : byOwnRules(type);
  }

  private static Writer byOwnRules(Class<?> type) {
    Writer value = ValueWriters.of(type);
    Writer base = value != null ? value : ContainerWriters.of(type);
    if (base == null) {
      return FieldWriter.of(type);
    } else if (Fields.isFromLibrary(type) || Enum.class.isAssignableFrom(type)) {
      return base;
    } else if (CharSequence.class.isAssignableFrom(type)) {
      return textOrObject(type, base);
    } else if (value != null && !Fields.extendsConcreteLibraryClass(type)) {
      // Implementations of Path, Charset and the like are whole in their names.
      return base;
    }
    Fields added = Fields.addedBy(type);
    if (added.all.isEmpty()) {
      return base;
    }
    Writer fields = FieldWriter.of(type, added);
    return fields instanceof FieldWriter usable ? new Extended(usable, base) : fields;
  }

  /** A user's CharSequence may mask its text, or hold more. Then its fields say what it is. */
  private static Writer textOrObject(Class<?> type, Writer text) {
    Writer object = FieldWriter.of(type);
    return (to, value) ->
        (object instanceof FieldWriter fields && fields.isJustText(value) ? text : object)
            .write(to, value);
  }

  static List<KeyAdapter> adaptersFor(Class<?> type) {
    // By class name, since both loaders may offer the same adapter.
    Map<String, KeyAdapter> found = new TreeMap<>();
    Stream.of(OWN_LOADER, type.getClassLoader())
        .filter(loader -> OWN_LOADER != null && isSameOrAncestor(OWN_LOADER, loader))
        .distinct()
        .flatMap(loader -> adaptersIn(loader).stream())
        .filter(adapter -> adapter.accepts(type))
        .forEach(adapter -> found.put(adapter.getClass().getName(), adapter));
    return List.copyOf(found.values());
  }

  private static List<KeyAdapter> adaptersIn(ClassLoader loader) {
    List<KeyAdapter> adapters = loader == OWN_LOADER ? ownAdapters : null;
    if (adapters == null) {
      adapters =
          ServiceLoader.load(KeyAdapter.class, loader).stream()
              .map(ServiceLoader.Provider::get)
              .toList();
      if (loader == OWN_LOADER) {
        ownAdapters = adapters;
      }
    }
    return adapters;
  }

  private static void without(Content to, Content.Without without) {
    Object request = without.request();
    if (of(request.getClass()) instanceof Adapted adapted) {
      request = Objects.requireNonNullElse(adapted.contentOf(request), request);
    }
    Set<String> ignored = without.ignored();
    Writer writer = of(request.getClass());
    if (request instanceof Map<?, ?>) {
      Writer kept = (out, map) -> ContainerWriters.mapWithout(out, (Map<?, ?>) map, ignored);
      (writer instanceof Extended extended ? new Extended(extended.added(), kept) : kept)
          .write(to, request);
    } else if (writer instanceof FieldWriter fields) {
      fields.without(ignored).write(to, request);
    } else if (writer instanceof Extended extended) {
      new Extended(extended.added().without(ignored), extended.base()).write(to, request);
    } else {
      to.write(request); // gives the better reason, if the request has no stable content at all
      throw new UnusableContentException(
          "is a " + request.getClass().getName() + ", which has no field to ignore");
    }
  }
}
