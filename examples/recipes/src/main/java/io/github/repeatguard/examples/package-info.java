/** The samples of the README and the manual. */
@NullMarked
package io.github.repeatguard.examples;

import org.jspecify.annotations.NullMarked;
