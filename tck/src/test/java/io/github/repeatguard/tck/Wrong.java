package io.github.repeatguard.tck;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Lists the providers that are each wrong in one way. */
final class Wrong {
  /** The rules that must each catch a provider, when run alone. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface Breaks {
    Rule[] value();

    /** How the title starts of the cases to run, if only those can see the fault. */
    String in() default "";
  }

  private Wrong() {}

  /** Those that wait longest come first. */
  static List<Class<?>> all() {
    return Stream.of(
            WrongInFailure.class,
            WrongInSubmit.class,
            WrongInTime.class,
            WrongInRace.class,
            WrongInTransaction.class,
            WrongInState.class)
        .flatMap(
            group ->
                Arrays.stream(group.getDeclaredClasses())
                    .sorted(Comparator.comparing(Class::getSimpleName)))
        .filter(type -> type.isAnnotationPresent(Breaks.class))
        .toList();
  }

  static Toy create(String name) {
    Class<?> type =
        all().stream().filter(each -> each.getSimpleName().equals(name)).findAny().orElseThrow();
    try {
      return type.asSubclass(Toy.class).getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot create " + name, e);
    }
  }
}
