package io.github.repeatguard.spring.tenant;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.TenantSource;
import io.github.repeatguard.spring.RepeatGuardCustomizer;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Gives the starter's guard its tenants: a {@link TenantSource} bean's, or else Hibernate's. */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class Tenants implements RepeatGuardCustomizer, SmartInitializingSingleton {
  private static final ThreadLocal<@Nullable String> HANDED_ON = new ThreadLocal<>();

  private final ApplicationContext context;

  /** Is looked up late, since a tenant's source may itself need beans that use the guard. */
  private final SingletonSupplier<Optional<TenantSource>> source;

  private volatile boolean inUse;

  Tenants(ApplicationContext context) {
    this.context = context;
    this.source = SingletonSupplier.of(this::find);
  }

  /** Runs work that the guard has moved off its tenant's thread. The source's own answer wins. */
  public static <T> T within(@Nullable String tenant, Supplier<T> work) {
    String outer = HANDED_ON.get();
    HANDED_ON.set(tenant);
    try {
      return work.get();
    } finally {
      HANDED_ON.set(outer);
    }
  }

  /** Returns whether the application has tenants that the guard can see. */
  public boolean exist() {
    return source.obtain().isPresent();
  }

  /** Returns this thread's tenant, for a call that the guard gets on another thread. */
  public @Nullable String ofThread() {
    String tenant = inUse ? current() : null;
    return StringUtils.hasText(tenant) ? tenant : null;
  }

  @Override
  public void customize(RepeatGuard.Builder builder) {
    inUse = true;
    builder.tenants(this::current);
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (!inUse
        || exist()
        || !isPresent("org.springframework.jdbc.datasource.DelegatingDataSource")) {
      return;
    }
    context
        .getBeansOfType(DataSource.class, false, false)
        .forEach(
            (name, database) -> {
              if (Routing.isIn(database)) {
                throw new IllegalStateException(
                    "The DataSource \""
                        + name
                        + "\" routes between databases. If those are tenants', RepeatGuard would"
                        + " take one tenant's request for another's. Add a bean that names the"
                        + " tenant: @Bean TenantSource tenants() { return TenantContext::current; }"
                        + " If it only splits reads from writes, let that bean return () -> null.");
              }
            });
  }

  private @Nullable String current() {
    return source
        .obtain()
        .map(TenantSource::current)
        .filter(StringUtils::hasText)
        .orElseGet(HANDED_ON::get);
  }

  private Optional<TenantSource> find() {
    TenantSource own = context.getBeanProvider(TenantSource.class).getIfAvailable();
    return own == null && isPresent("org.hibernate.context.spi.CurrentTenantIdentifierResolver")
        ? HibernateTenants.in(context)
        : Optional.ofNullable(own);
  }

  private boolean isPresent(String type) {
    return ClassUtils.isPresent(type, context.getClassLoader());
  }
}
