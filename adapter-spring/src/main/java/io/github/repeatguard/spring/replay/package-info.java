/** Stores a guarded method's result as JSON, for its repeats. Not for applications. */
@NullMarked
package io.github.repeatguard.spring.replay;

import org.jspecify.annotations.NullMarked;
