/** The protocol: takes a key, renews it and settles it. Nothing here runs a user's code. */
@NullMarked
package io.github.repeatguard.internal.claim;

import org.jspecify.annotations.NullMarked;
