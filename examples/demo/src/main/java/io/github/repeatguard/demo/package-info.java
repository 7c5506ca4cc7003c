/** What {@code scripts/demo} runs. {@link io.github.repeatguard.demo.Worker} calls the guard. */
@NullMarked
package io.github.repeatguard.demo;

import org.jspecify.annotations.NullMarked;
