package io.github.repeatguard.internal.run;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.claim.Gate;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * What a front door asks of the engine, less the key.
 *
 * @param connection the transaction that the user named, if any
 */
public record Request<T extends @Nullable Object>(
    Gate gate, Policy policy, @Nullable Connection connection, @Nullable Codec<T> codec) {}
