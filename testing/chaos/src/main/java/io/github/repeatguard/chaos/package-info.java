/**
 * What {@code scripts/chaos} runs. A {@code Trial} starts a {@code Deployment} and worker JVMs,
 * injects each {@code Fault} under {@code Traffic}, and reads the damage from a {@code Ledger}.
 */
@NullMarked
package io.github.repeatguard.chaos;

import org.jspecify.annotations.NullMarked;
