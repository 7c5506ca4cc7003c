/** Decides whether a servlet request passes, runs, is replayed or is refused. Not public API. */
@NullMarked
package io.github.repeatguard.servlet.internal.admission;

import org.jspecify.annotations.NullMarked;
