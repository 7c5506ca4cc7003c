/** Reads {@code @RepeatGuarded}, and runs a method's calls under a guard. Not public API. */
@NullMarked
package io.github.repeatguard.internal.method;

import org.jspecify.annotations.NullMarked;
