/** What a guarded method's arguments add to its key. Not for applications. */
@NullMarked
package io.github.repeatguard.spring.argument;

import org.jspecify.annotations.NullMarked;
