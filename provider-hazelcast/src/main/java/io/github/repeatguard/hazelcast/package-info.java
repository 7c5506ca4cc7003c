/** Keeps entries in Hazelcast: {@link io.github.repeatguard.hazelcast.HazelcastLockProvider}. */
@NullMarked
package io.github.repeatguard.hazelcast;

import org.jspecify.annotations.NullMarked;
