/** The application of docs/examples/form.md. */
@NullMarked
package io.github.repeatguard.examples.form;

import org.jspecify.annotations.NullMarked;
