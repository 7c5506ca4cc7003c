/** A payment service. docs/examples/payment-service.md explains it. */
@NullMarked
package io.github.repeatguard.payments;

import org.jspecify.annotations.NullMarked;
