package io.github.repeatguard;

import java.time.Instant;

/**
 * What the store holds for a key.
 *
 * @param running whether the holder is still at work, or else has succeeded
 * @param since when it started, or else succeeded, by its own clock
 * @param host the name of its machine
 */
public record Status(boolean running, Instant since, String host) {}
