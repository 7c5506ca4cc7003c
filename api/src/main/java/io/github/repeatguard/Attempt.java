package io.github.repeatguard;

import org.jspecify.annotations.Nullable;

/** The answer to {@code tryAcquire}: a {@link Claim} on the key, or an {@link Outcome.Repeat}. */
public sealed interface Attempt<T extends @Nullable Object> permits Claim, Outcome.Repeat {}
