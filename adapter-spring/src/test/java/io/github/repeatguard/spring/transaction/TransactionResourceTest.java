package io.github.repeatguard.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;

class TransactionResourceTest {
  /** Another library's router, which does not extend Spring's. */
  private static final class DynamicRoutingDataSource extends DriverManagerDataSource {}

  /** A wrapper that asks a router for its target, which has none outside a request. */
  private static final class NoTargetYet extends DriverManagerDataSource {
    @Override
    public boolean isWrapperFor(Class<?> type) {
      throw new IllegalStateException("no tenant");
    }
  }

  @Test
  void aRouterOfAnyLibraryIsKnownAsOneSoThatItsConnectionsAreNeverJoined() {
    assertThat(isRouted(new IsolationLevelDataSourceRouter())).isTrue();
    assertThat(isRouted(new DynamicRoutingDataSource())).isTrue();
    assertThat(isRouted(new DelegatingDataSource(new DynamicRoutingDataSource()))).isTrue();
    assertThat(isRouted(new NoTargetYet())).isTrue();
    assertThat(isRouted(new DelegatingDataSource(new DriverManagerDataSource()))).isFalse();
  }

  private static boolean isRouted(DataSource database) {
    return TransactionResource.of(new DataSourceTransactionManager(database)).isRouted();
  }
}
