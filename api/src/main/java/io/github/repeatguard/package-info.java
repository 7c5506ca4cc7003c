/**
 * Stops one request from running twice across many JVMs. Start at {@link
 * io.github.repeatguard.RepeatGuard}.
 */
@NullMarked
package io.github.repeatguard;

import org.jspecify.annotations.NullMarked;
