/** The application of docs/examples/http-api.md. */
@NullMarked
package io.github.repeatguard.examples.api;

import org.jspecify.annotations.NullMarked;
