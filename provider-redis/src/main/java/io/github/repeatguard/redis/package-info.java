/** Keeps entries in Redis or Valkey, through Jedis. */
@NullMarked
package io.github.repeatguard.redis;

import org.jspecify.annotations.NullMarked;
