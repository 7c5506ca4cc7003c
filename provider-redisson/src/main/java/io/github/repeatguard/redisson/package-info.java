/** Keeps entries in Redis or Valkey, through Redisson. */
@NullMarked
package io.github.repeatguard.redisson;

import org.jspecify.annotations.NullMarked;
