package io.github.repeatguard.spring.store;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Lazy;

/**
 * A bean that Spring Boot creates only after Flyway, Liquibase and SQL scripts have run. A store in
 * a database asks for it, since Flyway refuses a schema that has a table before its first
 * migration. Other stores do not, so there a migration's beans may use the guard.
 */
@Lazy
@DependsOnDatabaseInitialization
public final class Migrations {
  Migrations() {}

  static void await(BeanFactory beans) {
    beans.getBean(Migrations.class);
  }
}
