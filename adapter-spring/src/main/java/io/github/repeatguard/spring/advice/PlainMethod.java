package io.github.repeatguard.spring.advice;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.GuardedCall;
import io.github.repeatguard.internal.method.GuardedMethod;
import io.github.repeatguard.internal.method.MethodKeys;
import io.github.repeatguard.spring.tenant.Tenants;
import io.github.repeatguard.spring.web.Callers;
import io.github.repeatguard.spring.web.Origin;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A method that is called by other code, or as the handler of a web request. */
final class PlainMethod implements Entrance {
  private final BeanMethod method;
  private final Callers callers;
  private final @Nullable Tenants tenants;
  private final GuardedMethod guarded;
  private final MethodKeys keys;
  private final @Nullable IdExpression id;

  /** How the method runs as the handler of a request with an {@code Idempotency-Key}. */
  private final GuardedMethod handling;

  /** False if a client could otherwise get round the annotation's rule with a new header. */
  private final boolean heedsHeader;

  PlainMethod(BeanMethod method) {
    this.method = method;
    this.callers = Callers.of(method.beans());
    this.tenants = method.beans().getBeanProvider(Tenants.class).getIfAvailable();
    this.guarded = new GuardedMethod(method.declaration(), method);
    this.keys = new MethodKeys(method.declaration(), method);
    this.id = method.id(method.variables());
    this.heedsHeader = method.annotation().perCaller() && !method.hasOwnRule();
    this.handling =
        heedsHeader && method.returnsWholeResponse() ? guarded.replayingIfPossible() : guarded;
  }

  @Override
  public @Nullable Object enter(ProxyMethodInvocation invocation) throws Throwable {
    return new SingleCall(() -> callOf(invocation.getArguments(), served())).proceed(invocation);
  }

  /** Returns a call whose key is the same for every caller. */
  GuardedCall sharedCall(@Nullable Object[] arguments) {
    return call(guarded, keyOf(arguments), ownerOf(callers.current()), tenant());
  }

  /**
   * The guard asks for the tenant too, but may do so on another thread, as under {@code @Async}.
   */
  @Nullable String tenant() {
    return tenants == null ? null : tenants.ofThread();
  }

  private Served served() {
    return new Served(callers.current(), tenant()).or(Served.onThread());
  }

  GuardedCall callOf(@Nullable Object[] arguments, Served served) {
    Origin origin = served.origin();
    String tenant = served.tenant();
    String owner = ownerOf(origin);
    Key key = keyOf(arguments);
    if (origin == null || keys.hasStrategy() || !method.annotation().perCaller()) {
      return call(guarded, key, owner, tenant);
    } else if (!heedsHeader || origin.idempotencyKey() == null) {
      return call(guarded, origin.own(key), owner, tenant);
    }
    Key byHeader = origin.idempotentKey(key.operation(), key.toString());
    // One request may call a method further in many times, so there the arguments name the key too.
    return origin.isHandledBy(method.method())
        ? call(handling, byHeader, owner, tenant)
        : call(guarded, byHeader.scopedBy(key.toString()), owner, tenant);
  }

  private static GuardedCall call(
      GuardedMethod how, Key key, @Nullable String owner, @Nullable String tenant) {
    return how.call(tenant == null ? key : key.inTenant(tenant), owner);
  }

  private Key keyOf(@Nullable Object[] arguments) {
    return id == null
        ? keys.keyOf(arguments)
        : keys.byId(id.valueFor(arguments)).withFingerprint(keys.keyOf(arguments).toString());
  }

  private static @Nullable String ownerOf(@Nullable Origin origin) {
    return origin == null ? "" : origin.caller().owner();
  }
}
