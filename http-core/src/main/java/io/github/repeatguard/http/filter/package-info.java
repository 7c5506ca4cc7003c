/** The options that the servlet filter and the WebFlux filter share. */
@NullMarked
package io.github.repeatguard.http.filter;

import org.jspecify.annotations.NullMarked;
