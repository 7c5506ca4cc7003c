/** Who sent a request, and which keys are theirs. Not public API. */
@NullMarked
package io.github.repeatguard.http.internal.request;

import org.jspecify.annotations.NullMarked;
