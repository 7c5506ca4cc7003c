/** Reads a request's body before the handler, and gives it out again. Not public API. */
@NullMarked
package io.github.repeatguard.webflux.internal.body;

import org.jspecify.annotations.NullMarked;
