/** The Spring Boot starter. It needs no code; the public types here are for adjusting it. */
@NullMarked
package io.github.repeatguard.spring;

import org.jspecify.annotations.NullMarked;
