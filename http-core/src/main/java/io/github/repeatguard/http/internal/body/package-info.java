/** Digests a request's body, and keeps it for the handler. Not public API. */
@NullMarked
package io.github.repeatguard.http.internal.body;

import org.jspecify.annotations.NullMarked;
