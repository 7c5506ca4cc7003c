package io.github.repeatguard.internal.claim;

import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.store.Ending;
import io.github.repeatguard.internal.store.Register;
import io.github.repeatguard.internal.store.Route;
import org.jspecify.annotations.Nullable;

/**
 * One call's wish for a key.
 *
 * @param transaction stands for the caller's transaction, if the guard can tell it from others
 * @param connection the route through that transaction, if it is on the store's database
 * @param row what to write in that transaction, in place of taking a lease outside it
 */
public record Bid(
    Register register,
    Gate gate,
    Policy policy,
    @Nullable Object transaction,
    @Nullable Route connection,
    @Nullable Ending row) {}
