package io.github.repeatguard.servlet.internal.admission;

import io.github.repeatguard.servlet.internal.exchange.Exchange;
import jakarta.servlet.http.HttpServletRequest;

/**
 * A framework's promise to call {@link Exchange#enter} just before a handler. The filter then
 * leaves asking the guard until there, where the request's tenant is known.
 */
@FunctionalInterface
public interface LateEntry {
  /** The attribute of the servlet context that holds the promise. */
  String ATTRIBUTE = LateEntry.class.getName();

  /** Returns whether the promise holds for this request. */
  boolean covers(HttpServletRequest request);
}
