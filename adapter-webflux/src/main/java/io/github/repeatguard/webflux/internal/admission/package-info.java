/** Decides whether a WebFlux request passes, runs, is replayed or is refused. Not public API. */
@NullMarked
package io.github.repeatguard.webflux.internal.admission;

import org.jspecify.annotations.NullMarked;
