/** The users' interfaces, as translations onto the engine. */
@NullMarked
package io.github.repeatguard.internal.guard;

import org.jspecify.annotations.NullMarked;
