package io.github.repeatguard.internal.method;

import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A class with all its supertypes, and what it makes of their type variables. */
final class Hierarchy {
  private final Class<?> type;
  private final Set<Class<?>> supertypes;
  private final Map<Type, Type> variables = new HashMap<>();

  Hierarchy(Class<?> type) {
    this.type = type;
    this.supertypes = Supertypes.of(type);
    for (Class<?> level : supertypes) {
      Stream.ofNullable(level.getGenericSuperclass()).forEach(this::readVariables);
      Stream.of(level.getGenericInterfaces()).forEach(this::readVariables);
    }
  }

  Class<?> type() {
    return type;
  }

  /** Returns the declared methods of the class, then of its superclasses, then of interfaces. */
  Stream<Method> methods() {
    return supertypes.stream()
        .sorted(Comparator.comparing(Class::isInterface))
        .flatMap(supertype -> Stream.of(supertype.getDeclaredMethods()))
        .filter(method -> !method.isSynthetic());
  }

  /** Returns every declaration of a method, the one that runs first. */
  List<Method> overrides(Method method) {
    List<Method> named = methods().filter(m -> m.getName().equals(method.getName())).toList();
    // A bridge has no generic types, so the declaration that it was made for stands in for it.
    Method declared =
        named.stream()
            .filter(m -> Arrays.equals(m.getParameterTypes(), method.getParameterTypes()))
            .findFirst()
            .orElse(method);
    List<Class<?>> parameters = parameters(declared);
    return named.stream().filter(m -> parameters(m).equals(parameters)).toList();
  }

  Type resolve(Type generic) {
    Type actual = variables.get(generic);
    return actual == null || actual.equals(generic) ? generic : resolve(actual);
  }

  Class<?> erase(Type generic) {
    Type resolved = resolve(generic);
    if (resolved instanceof ParameterizedType parameterized) {
      return erase(parameterized.getRawType());
    } else if (resolved instanceof GenericArrayType array) {
      return erase(array.getGenericComponentType()).arrayType();
    } else if (resolved instanceof TypeVariable<?> variable) {
      return erase(variable.getBounds()[0]);
    } else if (resolved instanceof WildcardType wildcard) {
      return erase(wildcard.getUpperBounds()[0]);
    }
    return (Class<?>) resolved;
  }

  private List<Class<?>> parameters(Method method) {
    return Stream.of(method.getGenericParameterTypes()).<Class<?>>map(this::erase).toList();
  }

  private void readVariables(Type supertype) {
    if (supertype instanceof ParameterizedType parameterized) {
      Type[] declared = erase(parameterized).getTypeParameters();
      Type[] actual = parameterized.getActualTypeArguments();
      for (int i = 0; i < actual.length; i++) {
        variables.putIfAbsent(declared[i], actual[i]);
      }
    }
  }
}
