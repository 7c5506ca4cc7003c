/**
 * Guards a WebFlux application with one {@link io.github.repeatguard.webflux.RepeatGuardWebFilter}.
 */
@NullMarked
package io.github.repeatguard.webflux;

import org.jspecify.annotations.NullMarked;
