/** What an operator sees: metrics, traces, health and the actuator endpoint. Not public API. */
@NullMarked
package io.github.repeatguard.spring.operations;

import org.jspecify.annotations.NullMarked;
