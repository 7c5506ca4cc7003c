/** Turns settings into a guard's store. */
@NullMarked
package io.github.repeatguard.internal.config;

import org.jspecify.annotations.NullMarked;
