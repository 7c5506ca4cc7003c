package io.github.repeatguard;

/** What a try at a key came to: a hold on it, or somebody else's entry. */
sealed interface Found permits Hold, Stored {}
