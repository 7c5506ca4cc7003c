/** All of the two Redis providers that does not depend on their client. Not public API. */
@NullMarked
package io.github.repeatguard.internal.redis;

import org.jspecify.annotations.NullMarked;
