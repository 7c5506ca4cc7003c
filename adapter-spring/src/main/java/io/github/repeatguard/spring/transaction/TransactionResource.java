package io.github.repeatguard.spring.transaction;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.type.Supertypes;
import io.github.repeatguard.spring.tenant.Routing;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What one manager's transactions run on. This class itself stands for one that is not known. */
class TransactionResource {
  private static final String JDBC =
      "org.springframework.jdbc.datasource.DataSourceTransactionManager";
  private static final String JPA = "org.springframework.orm.jpa.JpaTransactionManager";

  static TransactionResource of(Object manager) {
    if (Supertypes.include(manager.getClass(), Set.of(JPA))) {
      return Jpa.create(manager);
    }
    return Supertypes.include(manager.getClass(), Set.of(JDBC))
        ? Jdbc.create(manager)
        : new TransactionResource();
  }

  /** Returns the connection of this thread's transaction. */
  @Nullable Connection connection() {
    return null;
  }

  /** Returns whether its connections may lead to a different place for each tenant. */
  boolean isRouted() {
    return false;
  }

  /** Sends whatever the commit would send first, so that a failure here is a certain rollback. */
  Writes flush() {
    return Writes.UNKNOWN;
  }

  private static class Jdbc extends TransactionResource {
    private final @Nullable DataSource dataSource;
    private final boolean routed;
    private volatile @Nullable WritesProbe probe;

    Jdbc(@Nullable DataSource dataSource, boolean routedByHibernate) {
      this.dataSource = dataSource;
      this.routed = routedByHibernate || Routing.isIn(dataSource);
    }

    /** Casts here, so that Spring JDBC's classes are loaded only for a manager of theirs. */
    static TransactionResource create(Object manager) {
      return new Jdbc(((DataSourceTransactionManager) manager).getDataSource(), false);
    }

    @Override
    @Nullable Connection connection() {
      return dataSource != null
              && TransactionSynchronizationManager.getResource(dataSource)
                  instanceof ConnectionHolder holder
          ? holder.getConnection()
          : null;
    }

    @Override
    boolean isRouted() {
      return routed;
    }

    @Override
    Writes flush() {
      Connection db = connection();
      if (db == null) {
        return Writes.UNKNOWN;
      }
      try {
        WritesProbe known = probe;
        if (known == null || routed) {
          probe = known = WritesProbe.of(db);
        }
        return known.ask(db);
      } catch (SQLException e) {
        throw new UncategorizedSQLException("The transaction cannot commit", null, e);
      }
    }
  }

  private static final class Jpa extends Jdbc {
    private final JpaTransactionManager manager;
    private final EntityManagerFactory factory;

    Jpa(JpaTransactionManager manager, EntityManagerFactory factory) {
      super(
          manager.getDataSource(),
          factory.getProperties().containsKey("hibernate.multi_tenant_connection_provider"));
      this.manager = manager;
      this.factory = factory;
    }

    static TransactionResource create(Object manager) {
      JpaTransactionManager jpa = (JpaTransactionManager) manager;
      return new Jpa(jpa, requireNonNull(jpa.getEntityManagerFactory()));
    }

    @Override
    Writes flush() {
      if (TransactionSynchronizationManager.getResource(factory)
              instanceof EntityManagerHolder holder
          && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
        EntityManager session = holder.getEntityManager();
        try {
          if (!"MANUAL"
              .equals(String.valueOf(session.getProperties().get("org.hibernate.flushMode")))) {
            session.flush();
          }
        } catch (RuntimeException e) {
          throw DataAccessUtils.translateIfNecessary(e, manager.getJpaDialect());
        }
      }
      return super.flush();
    }
  }
}
