package io.github.repeatguard.spring;

import io.github.repeatguard.internal.method.Caller;
import io.github.repeatguard.servlet.RepeatGuardFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpSession;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Takes the caller from the servlet request on this thread, as the filter does. */
final class ServletCallers implements Callers {
  private final Callers signedIn;
  private final @Nullable RequestCaller custom;

  ServletCallers(Callers signedIn, @Nullable RequestCaller custom) {
    this.signedIn = signedIn;
    this.custom = custom;
  }

  @Override
  public @Nullable Caller current() {
    if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes bound)) {
      return signedIn.current();
    }
    HttpServletRequest request = bound.getRequest();
    String name = custom == null ? null : custom.nameOf(request);
    if (StringUtils.hasText(name)) {
      return on(request, "caller:" + name);
    }
    Caller caller = RepeatGuardFilter.callerOf(new AsSent(request));
    Caller user = caller.owner() == null ? signedIn.current() : null;
    return user == null ? caller : on(request, user.id());
  }

  /** Hosts may be tenants whose user names overlap, so a result never crosses between them. */
  private static Caller on(HttpServletRequest request, String id) {
    return new Caller(id, request.getServerName().toLowerCase(Locale.ROOT) + " " + id);
  }

  /** Hides a session that this very request started, since its repeat would start another. */
  private static final class AsSent extends HttpServletRequestWrapper {
    AsSent(HttpServletRequest request) {
      super(request);
    }

    @Override
    public @Nullable HttpSession getSession(boolean create) {
      HttpSession session = super.getSession(create);
      return create || session == null || !session.isNew() ? session : null;
    }
  }
}
