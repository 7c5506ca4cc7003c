package io.github.repeatguard.spring.advice;

import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.Method;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;

/** Recognizes results whose work comes after the method has returned, and cannot be followed. */
final class LaterWork {
  private static final Set<String> LATER =
      Set.of(
          "java.util.concurrent.Callable",
          "java.util.stream.BaseStream",
          "org.reactivestreams.Publisher",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

  private static final Set<String> WRAPPERS =
      Set.of(
          "java.util.Optional",
          "java.util.concurrent.CompletionStage",
          "org.springframework.http.HttpEntity");

  private LaterWork() {}

  /** Returns what such a result is called, or null if the method has none. */
  static @Nullable String in(Method method, Class<?> targetClass) {
    return KotlinDetector.isSuspendingFunction(method)
        ? "suspending function"
        : in(ResolvableType.forMethodReturnType(method, targetClass));
  }

  private static @Nullable String in(ResolvableType result) {
    Class<?> type = result.toClass();
    if (Supertypes.include(type, WRAPPERS)) {
      return result.hasGenerics() ? in(result.getGeneric(0)) : null;
    }
    boolean later =
        Supertypes.include(type, LATER)
            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    return later ? type.getSimpleName() : null;
  }
}
