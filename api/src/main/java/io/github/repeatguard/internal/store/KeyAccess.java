package io.github.repeatguard.internal.store;

import io.github.repeatguard.Key;
import org.jspecify.annotations.Nullable;

/** What the guard needs of a {@link Key}, and users must not see. */
public interface KeyAccess {
  /**
   * Where a key lives, and what its entry must match.
   *
   * @param name the key that the provider is given
   * @param byId whether the id window applies, or else the content window
   * @param fingerprint the digest of the request's content, if it has one
   * @param withoutTenant for a tenant's id, the key that it has with no tenant
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Address(
      String name, boolean byId, byte @Nullable [] fingerprint, @Nullable Key withoutTenant) {}

  /** Returns a key's address in a namespace. */
  Address address(Key key, String namespace);

  /** Returns the key of a form token. */
  Key formToken(String user, String form, String token);
}
