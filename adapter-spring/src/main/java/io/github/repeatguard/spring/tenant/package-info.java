/** Finds out which tenant a call is for. Not public API. */
@NullMarked
package io.github.repeatguard.spring.tenant;

import org.jspecify.annotations.NullMarked;
