/** Measures RepeatGuard against its peers. docs/performance.md describes the method. */
@NullMarked
package io.github.repeatguard.benchmarks;

import org.jspecify.annotations.NullMarked;
