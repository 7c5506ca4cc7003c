/** The application of docs/examples/consumer.md. */
@NullMarked
package io.github.repeatguard.examples.consumer;

import org.jspecify.annotations.NullMarked;
