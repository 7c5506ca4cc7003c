/**
 * What a store implements: {@link io.github.repeatguard.spi.LockProvider}, a compare-and-set
 * register with expiry. Leases, windows, replay and every other policy are built on top of it.
 */
@NullMarked
package io.github.repeatguard.spi;

import org.jspecify.annotations.NullMarked;
