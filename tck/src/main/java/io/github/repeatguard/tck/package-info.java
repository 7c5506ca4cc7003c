/**
 * Checks a provider against the contract. Subclass {@link
 * io.github.repeatguard.tck.LockProviderTck} in a build, or give {@link
 * io.github.repeatguard.tck.TckRunner} a URL.
 */
@NullMarked
package io.github.repeatguard.tck;

import org.jspecify.annotations.NullMarked;
