/** Turns a repeat or a failure into a refusal's headers and body. Not public API. */
@NullMarked
package io.github.repeatguard.http.internal.refusal;

import org.jspecify.annotations.NullMarked;
