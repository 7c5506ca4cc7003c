package io.github.repeatguard.internal.method;

import io.github.repeatguard.Codec;
import io.github.repeatguard.KeyStrategy;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** What a framework adds to one guarded method. The defaults are those of a plain proxy. */
public interface Framework {
  /**
   * Returns the codec for a method's result, or null if there is none.
   *
   * @param type the return type, or that of a stage's value
   * @param targetClass the class that gives type variables inside {@code type} their meaning
   */
  default @Nullable Codec<?> codecFor(Type type, Class<?> targetClass) {
    return SimpleCodecs.of(type);
  }

  /** Returns an instance of the annotation's key strategy. */
  default KeyStrategy<?> keyStrategy(Class<? extends KeyStrategy<?>> type) throws Exception {
    var constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }

  /** Returns what counts in the key for an argument: null for plumbing, a digest for an upload. */
  default @Nullable Object contentOf(Parameter parameter, @Nullable Object argument) {
    return argument;
  }

  /** Returns whether it follows a {@linkplain Declaration#isReactive reactive} method's work. */
  default boolean subscribes() {
    return false;
  }

  /** Returns a text attribute with its placeholders filled in. */
  default String resolve(String attribute) {
    if (attribute.contains("${")) {
      throw new IllegalArgumentException(
          "only Spring fills in the placeholder in \"" + attribute + "\"; write the value itself");
    }
    return attribute;
  }
}
