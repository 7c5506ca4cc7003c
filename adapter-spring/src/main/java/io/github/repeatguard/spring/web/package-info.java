/** Callers, refusals and the filters in a web application. Not public API. */
@NullMarked
package io.github.repeatguard.spring.web;

import org.jspecify.annotations.NullMarked;
