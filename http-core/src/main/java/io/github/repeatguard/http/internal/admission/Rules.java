package io.github.repeatguard.http.internal.admission;

import io.github.repeatguard.Policy;
import io.github.repeatguard.http.internal.body.Limits;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The options that both filters have, once they are built.
 *
 * @param <R> the web stack's request
 */
public record Rules<R>(
    Routes routes,
    Predicate<R> skipDigest,
    Set<String> identityHeaders,
    Modes modes,
    Limits limits,
    Policy policy) {}
