/** The application of docs/examples/job.md. */
@NullMarked
package io.github.repeatguard.examples.job;

import org.jspecify.annotations.NullMarked;
