/** Follows a request that holds a claim, until its key is settled. Not public API. */
@NullMarked
package io.github.repeatguard.webflux.internal.exchange;

import org.jspecify.annotations.NullMarked;
