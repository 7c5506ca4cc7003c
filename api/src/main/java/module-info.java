/** The guard, its keys and the provider interface. */
@SuppressWarnings("module") // the adapters are built after this module
module io.github.repeatguard {
  requires transitive java.sql;
  requires static org.jspecify;

  exports io.github.repeatguard;
  exports io.github.repeatguard.spi;
  exports io.github.repeatguard.internal.config to
      io.github.repeatguard.servlet,
      io.github.repeatguard.tck;
  exports io.github.repeatguard.internal.event to
      io.github.repeatguard.hazelcast,
      io.github.repeatguard.http,
      io.github.repeatguard.internal.redis,
      io.github.repeatguard.redis,
      io.github.repeatguard.servlet,
      io.github.repeatguard.spring,
      io.github.repeatguard.webflux;
  exports io.github.repeatguard.internal.guard to
      io.github.repeatguard.spring;
  exports io.github.repeatguard.internal.key to
      io.github.repeatguard.http,
      io.github.repeatguard.servlet,
      io.github.repeatguard.spring,
      io.github.repeatguard.webflux;
  exports io.github.repeatguard.internal.method to
      io.github.repeatguard.http,
      io.github.repeatguard.servlet,
      io.github.repeatguard.spring,
      io.github.repeatguard.webflux;
  exports io.github.repeatguard.internal.run to
      io.github.repeatguard.http,
      io.github.repeatguard.spring;
  exports io.github.repeatguard.internal.text to
      io.github.repeatguard.http,
      io.github.repeatguard.jdbc,
      io.github.repeatguard.spring,
      io.github.repeatguard.tck;
  exports io.github.repeatguard.internal.thread to
      io.github.repeatguard.hazelcast,
      io.github.repeatguard.internal.redis,
      io.github.repeatguard.jdbc,
      io.github.repeatguard.redisson,
      io.github.repeatguard.spring,
      io.github.repeatguard.tck;
  exports io.github.repeatguard.internal.type to
      io.github.repeatguard.spring;

  uses io.github.repeatguard.spi.KeyAdapter;
  uses io.github.repeatguard.spi.LockProviderFactory;
}
