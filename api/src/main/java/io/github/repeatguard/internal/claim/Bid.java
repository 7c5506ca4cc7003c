package io.github.repeatguard.internal.claim;

import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.store.Register;

/** One call's wish for a key. */
public record Bid(Register register, Gate gate, Policy policy) {}
