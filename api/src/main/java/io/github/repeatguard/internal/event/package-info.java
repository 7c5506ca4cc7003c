/** Tells listeners and the log what the guard does. */
@NullMarked
package io.github.repeatguard.internal.event;

import org.jspecify.annotations.NullMarked;
