package io.github.repeatguard;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Leaves a field, a record component or a parameter of a {@link RepeatGuarded} method out of the
 * key. Use it on what differs between a request and its repeat, such as a timestamp or a trace id.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER})
public @interface KeyIgnore {}
