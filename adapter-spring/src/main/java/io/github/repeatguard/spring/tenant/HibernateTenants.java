package io.github.repeatguard.spring.tenant;

import io.github.repeatguard.Key;
import io.github.repeatguard.TenantSource;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/** Names the tenant as Hibernate's resolvers do. There is one for each multi-tenant database. */
record HibernateTenants(List<CurrentTenantIdentifierResolver<?>> resolvers)
    implements TenantSource {
  /** Asks Hibernate itself first, since a resolver that a property names is no bean. */
  static Optional<TenantSource> in(ListableBeanFactory beans) {
    List<CurrentTenantIdentifierResolver<?>> found = new ArrayList<>();
    for (EntityManagerFactory factory :
        new TreeMap<>(beans.getBeansOfType(EntityManagerFactory.class)).values()) {
      CurrentTenantIdentifierResolver<?> resolver = resolverOf(factory);
      if (resolver != null && !found.contains(resolver)) {
        found.add(resolver);
      }
    }
    if (found.isEmpty()) {
      beans.getBeanProvider(CurrentTenantIdentifierResolver.class).ifAvailable(found::add);
    }
    return found.isEmpty() ? Optional.empty() : Optional.of(new HibernateTenants(found));
  }

  @Override
  public @Nullable String current() {
    List<Object> ids = new ArrayList<>(1);
    for (CurrentTenantIdentifierResolver<?> resolver : resolvers) {
      Object id = resolver.resolveCurrentTenantIdentifier();
      if (id != null) {
        ids.add(id);
      }
    }
    if (ids.isEmpty()) {
      return null;
    }
    // An id of the application's own class may have no toString that two JVMs agree on.
    Object first = ids.get(0);
    return ids.size() == 1
            && (first instanceof String || first instanceof Number || first instanceof UUID)
        ? first.toString()
        : Key.of("tenant", ids).toString();
  }

  private static @Nullable CurrentTenantIdentifierResolver<?> resolverOf(
      EntityManagerFactory factory) {
    try {
      return factory.unwrap(SessionFactoryImplementor.class).getCurrentTenantIdentifierResolver();
    } catch (PersistenceException anotherProvider) {
      return null;
    }
  }
}
