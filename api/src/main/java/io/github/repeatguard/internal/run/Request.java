package io.github.repeatguard.internal.run;

import io.github.repeatguard.Codec;
import io.github.repeatguard.Key;
import io.github.repeatguard.Policy;
import io.github.repeatguard.internal.claim.Gate;
import org.jspecify.annotations.Nullable;

/** What a front door asks of the engine. */
public record Request<T extends @Nullable Object>(
    Key key, Gate gate, Policy policy, @Nullable Codec<T> codec) {}
