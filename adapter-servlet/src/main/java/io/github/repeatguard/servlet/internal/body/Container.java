package io.github.repeatguard.servlet.internal.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Where containers differ in what the filter has to do in their place. */
public enum Container {
  TOMCAT,
  JETTY,
  OTHER;

  public static Container of(ServletRequest request) {
    ServletRequest inner = request;
    while (inner instanceof ServletRequestWrapper wrapper) {
      inner = wrapper.getRequest();
    }
    String type = inner.getClass().getName();
    if (type.startsWith("org.apache.catalina.")) {
      return TOMCAT;
    }
    return type.startsWith("org.eclipse.jetty.") ? JETTY : OTHER;
  }

  /** Returns the charset of form fields, given the request's encoding. */
  public Charset formCharset(@Nullable String encoding) {
    try {
      return encoding != null ? Charset.forName(encoding) : this == JETTY ? UTF_8 : ISO_8859_1;
    } catch (IllegalArgumentException unknown) {
      return formCharset(null);
    }
  }

  boolean parsesFormOf(String method) {
    return method.equals("POST") || (this == JETTY && method.equals("PUT"));
  }

  /** Tomcat keeps a redirect or a short body back, and a later exception still replaces it. */
  public boolean sendsFinishedResponseAtOnce() {
    return this != TOMCAT;
  }

  public boolean isReadyAtEndOfInput() {
    return this != TOMCAT;
  }
}
