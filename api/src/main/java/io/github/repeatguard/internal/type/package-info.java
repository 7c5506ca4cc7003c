/** Questions about classes that several packages ask. */
@NullMarked
package io.github.repeatguard.internal.type;

import org.jspecify.annotations.NullMarked;
