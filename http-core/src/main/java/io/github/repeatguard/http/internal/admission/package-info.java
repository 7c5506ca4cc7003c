/** Which requests a filter guards, and what it asks the guard. Not public API. */
@NullMarked
package io.github.repeatguard.http.internal.admission;

import org.jspecify.annotations.NullMarked;
