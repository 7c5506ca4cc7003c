package io.github.repeatguard.servlet;

import java.lang.System.Logger;

/** The filter's log. Nothing that a client sent is ever written to it. */
final class Log {
  static final Logger LOGGER = System.getLogger(RepeatGuardFilter.class.getName());

  private Log() {}
}
