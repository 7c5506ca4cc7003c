/** The guard's clock and threads. */
@NullMarked
package io.github.repeatguard.internal.thread;

import org.jspecify.annotations.NullMarked;
