/** Reads what people type, and shows it safely. */
@NullMarked
package io.github.repeatguard.internal.text;

import org.jspecify.annotations.NullMarked;
