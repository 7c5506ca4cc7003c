/** What a guarded HTTP request is refused with, on any web stack. */
@NullMarked
package io.github.repeatguard.http;

import org.jspecify.annotations.NullMarked;
