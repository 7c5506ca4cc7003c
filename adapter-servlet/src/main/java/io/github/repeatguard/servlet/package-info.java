/** Guards a web application with one {@link io.github.repeatguard.servlet.RepeatGuardFilter}. */
@NullMarked
package io.github.repeatguard.servlet;

import org.jspecify.annotations.NullMarked;
