/** A checkout on two servers that a visitor can try to pay twice. */
@NullMarked
package io.github.repeatguard.shop;

import org.jspecify.annotations.NullMarked;
