package io.github.repeatguard.spring.tenant;

import io.github.repeatguard.internal.type.Supertypes;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Recognizes a {@code DataSource} that routes between databases. It needs Spring JDBC. */
public final class Routing {
  private Routing() {}

  /** Returns whether a {@code DataSource} is a router or wraps one. */
  public static boolean isIn(@Nullable DataSource database) {
    if (database instanceof DelegatingDataSource wrapper) {
      return isIn(wrapper.getTargetDataSource());
    }
    try {
      return database != null
          && (isNamedAsRouter(database) || database.isWrapperFor(AbstractRoutingDataSource.class));
    } catch (SQLException | UnsupportedOperationException wrapsNothing) {
      return false;
    } catch (RuntimeException hasNoTargetOutsideARequest) {
      return true;
    }
  }

  /** Other libraries have routers of this name that do not extend Spring's. */
  private static boolean isNamedAsRouter(DataSource database) {
    return Supertypes.of(AopUtils.getTargetClass(database)).stream()
        .anyMatch(type -> type.getSimpleName().endsWith("RoutingDataSource"));
  }
}
