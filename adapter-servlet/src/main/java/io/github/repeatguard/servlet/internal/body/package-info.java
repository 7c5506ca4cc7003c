/**
 * Reads a request's body before the handler, and parses it as the container would. Not public API.
 */
@NullMarked
package io.github.repeatguard.servlet.internal.body;

import org.jspecify.annotations.NullMarked;
