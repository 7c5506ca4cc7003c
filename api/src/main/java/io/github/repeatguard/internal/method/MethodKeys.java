package io.github.repeatguard.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.internal.key.Content;
import io.github.repeatguard.internal.run.LaterWork;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the keys of one guarded method from the arguments of its calls. */
public final class MethodKeys {
  private final Framework framework;
  private final String operation;
  private final String signature;
  private final Parameter[] parameters;

  /** The indexes of the parameters that count in the key. */
  private final int[] counted;

  /** The index of the argument that a strategy gets, or -1 if it gets them all. */
  private final int request;

  private final @Nullable KeyStrategy<Object> strategy;

  /**
   * Reads the annotation.
   *
   * @throws IllegalArgumentException if its name or its strategy cannot take effect
   */
  public MethodKeys(Declaration declaration, Framework framework) {
    this(
        declaration,
        framework,
        declaration.parameterCount() == 1 ? 0 : -1,
        declaration.parameterCount() == 1
            ? declaration.hierarchy().erase(declaration.method().getGenericParameterTypes()[0])
            : Object[].class);
  }

  /** Reads it for a strategy that gets the argument at {@code request}, which has this type. */
  public MethodKeys(Declaration declaration, Framework framework, int request, Class<?> type) {
    String name = framework.resolve(declaration.annotation().name()).strip();
    this.framework = framework;
    this.operation = name.isEmpty() ? declaration.shortName() : name;
    this.signature = name.isEmpty() ? declaration.signature() : "";
    this.parameters =
        Arrays.copyOf(declaration.method().getParameters(), declaration.parameterCount());
    this.counted =
        IntStream.range(0, parameters.length).filter(i -> !declaration.ignores(i)).toArray();
    this.request = request;
    this.strategy = strategyOf(declaration, SimpleCodecs.boxed(type));
    if (strategy == null && declaration.isReactive()) {
      IntStream.of(counted).forEach(i -> refuseLaterContent(parameters[i]));
    }
  }

  /** Returns whether the annotation names a key strategy. */
  public boolean hasStrategy() {
    return strategy != null;
  }

  /** Returns the strategy's key, or else that of the arguments' content. */
  @SuppressWarnings("NullAway") // a strategy gets its argument as it is, null too
  public Key keyOf(@Nullable Object[] arguments) {
    if (strategy == null) {
      return byContent(arguments);
    }
    Key key =
        strategy.keyOf(
            request >= 0 ? arguments[request] : Arrays.copyOf(arguments, parameters.length));
    return requireNonNull(key, () -> "The key strategy of " + operation + " returned null");
  }

  /** Returns the key of the call with this id. */
  public Key byId(@Nullable Object id) {
    try {
      Key key = Key.id(operation, id);
      return signature.isEmpty() ? key : key.scopedBy(signature);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("In a call of " + operation + ": " + e.getMessage(), e);
    }
  }

  private static void refuseLaterContent(Parameter parameter) {
    if (LaterWork.kindOf(parameter.getType()) != LaterWork.Kind.NONE) {
      throw new IllegalArgumentException(
          String.format(
              "the parameter %s is a %s, whose content comes too late for the key; take the value"
                  + " itself, or mark it @KeyIgnore",
              parameter.getName(), parameter.getType().getSimpleName()));
    }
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
  private @Nullable KeyStrategy<Object> strategyOf(Declaration declaration, Class<?> gets) {
    Class<? extends KeyStrategy<?>>[] given = declaration.annotation().keyStrategy();
    if (given.length == 0) {
      return null;
    } else if (given.length > 1) {
      throw new IllegalArgumentException("keyStrategy takes one class");
    }
    Class<? extends KeyStrategy<?>> type = given[0];
    Class<?> takes = new Hierarchy(type).erase(KeyStrategy.class.getTypeParameters()[0]);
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
