/** Finds the guard's store among the application's beans and properties. Not public API. */
@NullMarked
package io.github.repeatguard.spring.store;

import org.jspecify.annotations.NullMarked;
