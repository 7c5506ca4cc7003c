package io.github.repeatguard.internal.method;

import org.jspecify.annotations.Nullable;

/**
 * Whose request a call serves.
 *
 * @param id scopes the key, so it is the same for a request and its repeat
 * @param owner who may get the result again; null if the id is a guess that two people may share
 */
public record Caller(String id, @Nullable String owner) {}
