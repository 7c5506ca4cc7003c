/** Reads the settings and finds the provider. */
@NullMarked
package io.github.repeatguard.internal.config;

import org.jspecify.annotations.NullMarked;
