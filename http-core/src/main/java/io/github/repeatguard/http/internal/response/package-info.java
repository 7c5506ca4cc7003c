/** What is stored of a response, and how a response settles its key. Not public API. */
@NullMarked
package io.github.repeatguard.http.internal.response;

import org.jspecify.annotations.NullMarked;
