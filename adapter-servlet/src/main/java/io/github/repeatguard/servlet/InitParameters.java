package io.github.repeatguard.servlet;

import io.github.repeatguard.internal.config.Settings;
import jakarta.servlet.FilterConfig;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filter's options as {@code web.xml} gives them. */
record InitParameters(FilterConfig config) {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,12})\\s*(?:([kmg])(?:i?b)?|b)?");
  private static final Set<String> OF_THE_GUARD =
      Set.of("url", "provider", "namespace", "lease", "content-window", "id-window", "accept-loss");

  /** Returns a setting of the guard from the filter, the application or the process. */
  @Nullable String setting(String name) {
    return Stream.of(
            config.getInitParameter(name),
            config.getInitParameter(name.substring(name.indexOf('.') + 1)),
            config.getServletContext().getInitParameter(name),
            Settings.SYSTEM.source().apply(name))
        .filter(value -> value != null && !value.isBlank())
        .findFirst()
        .orElse(null);
  }

  RepeatGuardFilter.Builder applyTo(RepeatGuardFilter.Builder builder) {
    for (String typed : Collections.list(config.getInitParameterNames())) {
      String name = typed.replaceFirst("^repeatguard\\.", "");
      String value = config.getInitParameter(typed).strip();
      if (!value.isEmpty() && !OF_THE_GUARD.contains(name)) {
        apply(builder, name, value);
      }
    }
    return builder;
  }

  private static void apply(RepeatGuardFilter.Builder builder, String name, String value) {
    switch (name) {
      case "methods" -> builder.methods(list(value));
      case "include" -> builder.include(list(value));
      case "exclude" -> builder.exclude(list(value));
      case "form-token-paths" -> builder.formTokenPaths(list(value));
      case "require-key-paths" -> builder.requireKeyPaths(list(value));
      case "identity-headers" -> builder.identityHeaders(list(value));
      case "max-body-size" -> builder.maxBodySize(size(name, value));
      case "max-form-size" -> builder.maxFormSize(size(name, value));
      case "spill-directory" -> builder.spillDirectory(Path.of(value));
      default ->
          throw new IllegalArgumentException(
              "There is no init parameter \""
                  + name
                  + "\". Use methods, include, exclude, form-token-paths, require-key-paths,"
                  + " identity-headers, max-body-size, max-form-size, spill-directory, or one of "
                  + new TreeSet<>(OF_THE_GUARD));
    }
  }

  private static String[] list(String value) {
    return Stream.of(value.split("[,\\s]")).filter(item -> !item.isEmpty()).toArray(String[]::new);
  }

  private static long size(String name, String value) {
    Matcher size = SIZE.matcher(value.toLowerCase(Locale.ROOT));
    if (size.matches()) {
      long number = Long.parseLong(size.group(1));
      int shift = size.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(size.group(2)));
      if (Long.numberOfLeadingZeros(number) > shift) {
        return number << shift;
      }
    }
    throw new IllegalArgumentException(
        "Cannot use " + name + " = \"" + value + "\". Write a whole number, as in 512KB or 2GB");
  }
}
