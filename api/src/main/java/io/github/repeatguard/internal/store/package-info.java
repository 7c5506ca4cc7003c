/** A provider as the guard sees it: the format of entries, and the ways to send a command. */
@NullMarked
package io.github.repeatguard.internal.store;

import org.jspecify.annotations.NullMarked;
