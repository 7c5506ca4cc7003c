/** Turns the content of a request into a digest that is the same in every JVM. */
@NullMarked
package io.github.repeatguard.internal.key;

import org.jspecify.annotations.NullMarked;
