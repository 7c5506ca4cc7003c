/** Tells the guard about Spring's transactions: which one is open, and how it really ends. */
@NullMarked
package io.github.repeatguard.spring.transaction;

import org.jspecify.annotations.NullMarked;
