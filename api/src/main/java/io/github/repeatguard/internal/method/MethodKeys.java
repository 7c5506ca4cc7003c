package io.github.repeatguard.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.RepeatGuarded;
import io.github.repeatguard.internal.key.Content;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the keys of one guarded method from the arguments of its calls. */
final class MethodKeys {
  private final Framework framework;
  private final String operation;
  private final String signature;
  private final boolean perCaller;
  private final Parameter[] parameters;

  /** The indexes of the parameters that count in the key. */
  private final int[] counted;

  private final @Nullable KeyStrategy<Object> strategy;

  MethodKeys(Declaration declaration, Framework framework) {
    RepeatGuarded annotation = declaration.annotation();
    boolean unnamed = annotation.name().isBlank();
    this.framework = framework;
    this.operation = unnamed ? declaration.shortName() : annotation.name().strip();
    this.signature = unnamed ? declaration.signature() : "";
    this.perCaller = annotation.perCaller();
    this.parameters = declaration.method().getParameters();
    this.counted =
        IntStream.range(0, parameters.length).filter(i -> !declaration.ignores(i)).toArray();
    this.strategy = strategyOf(declaration);
  }

  @SuppressWarnings("NullAway") // a strategy gets the sole argument as it is, null too
  Key keyOf(@Nullable Object[] arguments, @Nullable Caller caller) {
    if (strategy != null) {
      Key key = strategy.keyOf(parameters.length == 1 ? arguments[0] : arguments);
      return requireNonNull(key, () -> "The key strategy of " + operation + " returned null");
    }
    Key key = byContent(arguments);
    return caller != null && perCaller ? key.scopedBy(caller.id()) : key;
  }

  private Key byContent(@Nullable Object[] arguments) {
    List<@Nullable Object> content = new ArrayList<>(counted.length);
    for (int i : counted) {
      content.add(framework.contentOf(parameters[i], arguments[i]));
    }
    try {
      return Key.of(operation, new Content.Signature(signature), content);
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      for (int i = 0; i < counted.length; i++) {
        message = message.replace("parts[1][" + i + "]", parameters[counted[i]].getName());
      }
      throw new IllegalArgumentException("In a call of " + operation + ": " + message, e);
    }
  }

  @SuppressWarnings("unchecked") // the request type is checked against the parameter below
  private @Nullable KeyStrategy<Object> strategyOf(Declaration declaration) {
    Class<? extends KeyStrategy<?>>[] given = declaration.annotation().keyStrategy();
    if (given.length == 0) {
      return null;
    } else if (given.length > 1) {
      throw new IllegalArgumentException("keyStrategy takes one class");
    }
    Class<? extends KeyStrategy<?>> type = given[0];
    Class<?> takes = new Hierarchy(type).erase(KeyStrategy.class.getTypeParameters()[0]);
    Class<?> gets =
        parameters.length == 1
            ? SimpleCodecs.boxed(
                declaration.hierarchy().erase(parameters[0].getParameterizedType()))
            : Object[].class;
    if (!takes.isAssignableFrom(gets)) {
      throw new IllegalArgumentException(
          String.format(
              "the key strategy %s takes %s, but would get %s",
              type.getName(), takes.getSimpleName(), gets.getSimpleName()));
    }
    try {
      return (KeyStrategy<Object>) framework.keyStrategy(type);
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "cannot create the key strategy "
              + type.getName()
              + "; it needs a constructor with no parameters that does not throw",
          e);
    }
  }
}
