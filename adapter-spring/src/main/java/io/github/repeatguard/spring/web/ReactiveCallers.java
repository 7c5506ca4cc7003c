package io.github.repeatguard.spring.web;

import io.github.repeatguard.RepeatGuarded;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** WebFlux binds no request to a thread, so all its users would look like one. */
final class ReactiveCallers implements Callers {
  @Override
  public @Nullable Origin current() {
    return null;
  }

  @Override
  public void check(Method method) {
    RepeatGuarded guarded = AnnotatedElementUtils.findMergedAnnotation(method, RepeatGuarded.class);
    if (guarded == null
        || guarded.replay()
        || (guarded.perCaller() && guarded.keyStrategy().length == 0)) {
      throw new IllegalArgumentException(
          "@RepeatGuarded on "
              + ClassUtils.getQualifiedMethodName(method)
              + ": under WebFlux the caller is unknown, so users would share keys and results."
              + " Pass the user as an argument and set perCaller = false, without replay");
    }
  }
}
