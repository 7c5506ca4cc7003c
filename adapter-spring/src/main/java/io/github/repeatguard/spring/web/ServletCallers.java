package io.github.repeatguard.spring.web;

import io.github.repeatguard.servlet.internal.admission.Admission;
import io.github.repeatguard.servlet.internal.admission.Senders;
import io.github.repeatguard.spring.RequestCaller;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Takes the caller from the servlet request on this thread, as the filter does. */
record ServletCallers(Callers signedIn, @Nullable RequestCaller custom, Set<String> identityHeaders)
    implements Callers {
  /** Spring MVC's own constant, which would not load without Spring MVC. */
  private static final String HANDLER =
      "org.springframework.web.servlet.HandlerMapping.bestMatchingHandler";

  @Override
  public @Nullable Origin current() {
    Origin user = signedIn.current();
    if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes bound)) {
      return user;
    }
    HttpServletRequest request = bound.getRequest();
    Senders ofFilter = Admission.sendersOf(request);
    Set<String> headers = new HashSet<>(identityHeaders);
    headers.addAll(ofFilter.identityHeaders());
    String name = custom == null ? null : custom.nameOf(request);
    Senders senders =
        new Senders(StringUtils.hasText(name) ? unused -> name : ofFilter.naming(), headers);
    return new RequestOrigin(
        senders.of(
            request,
            Senders.headOf(request),
            user instanceof SignedInUser known ? known.name() : null),
        request.getAttribute(HANDLER));
  }
}
