/** Applies {@code @RepeatGuarded} to beans. Applications do not use these types. */
@NullMarked
package io.github.repeatguard.spring.advice;

import org.jspecify.annotations.NullMarked;
