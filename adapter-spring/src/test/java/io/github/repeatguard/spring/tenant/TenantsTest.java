package io.github.repeatguard.spring.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.TenantSource;
import io.github.repeatguard.spring.RepeatGuardAutoConfiguration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

class TenantsTest {
  private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "public");
  private static final ApplicationContextRunner RUNNER =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(RepeatGuardAutoConfiguration.class))
          .withPropertyValues("repeatguard.provider=in-memory");
  private static final ApplicationContextRunner ROUTED =
      RUNNER.withBean("databases", DataSource.class, TenantsTest::lazyRouter);

  public static final class Resolver implements CurrentTenantIdentifierResolver<String> {
    @Override
    public String resolveCurrentTenantIdentifier() {
      return TENANT.get();
    }

    @Override
    public boolean validateExistingCurrentSessions() {
      return false;
    }
  }

  @AfterEach
  void leaveTheTenant() {
    TENANT.remove();
  }

  @Test
  void aTenantSourceScopesTryRunOutsideAnyRequest() {
    ROUTED
        .withBean(TenantSource.class, () -> TENANT::get)
        .run(context -> assertThat(runs(context)).isEqualTo(2));
  }

  @Test
  void hibernatesResolverIsTheDefaultWhetherItIsABeanOrAProperty() {
    ROUTED.withBean(Resolver.class).run(context -> assertThat(runs(context)).isEqualTo(2));
    ROUTED
        .withBean(LocalContainerEntityManagerFactoryBean.class, TenantsTest::hibernate)
        .run(context -> assertThat(runs(context)).isEqualTo(2));
  }

  @Test
  void aRoutingDataSourceWithNeitherStopsStartUpAndSaysWhatToAdd() {
    ROUTED.run(
        context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll("\"databases\"", "TenantSource", "() -> null"));
  }

  @Test
  void aSourceThatReturnsNullComesBeforeHibernateAndScopesNothing() {
    ROUTED
        .withBean(Resolver.class)
        .withBean(TenantSource.class, () -> () -> null)
        .run(context -> assertThat(runs(context)).isEqualTo(1));
  }

  private static int runs(ApplicationContext context) {
    AtomicInteger runs = new AtomicInteger();
    for (String tenant : List.of("a", "b", "a", "b")) {
      TENANT.set(tenant);
      context.getBean(RepeatGuard.class).tryRun(Key.id("invoice", 7), runs::incrementAndGet);
    }
    return runs.get();
  }

  private static DataSource lazyRouter() {
    AbstractRoutingDataSource router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return TENANT.get();
          }
        };
    router.setTargetDataSources(Map.of("public", new DriverManagerDataSource("jdbc:h2:mem:")));
    router.afterPropertiesSet();
    return new LazyConnectionDataSourceProxy(router);
  }

  private static LocalContainerEntityManagerFactoryBean hibernate() {
    var factory = new LocalContainerEntityManagerFactoryBean();
    factory.setDataSource(new DriverManagerDataSource("jdbc:h2:mem:"));
    factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    factory.setPackagesToScan(TenantsTest.class.getPackageName());
    factory.setJpaPropertyMap(
        Map.of("hibernate.tenant_identifier_resolver", Resolver.class.getName()));
    return factory;
  }
}
