/** The guard, its keys and the provider interface. */
module io.github.repeatguard {
  requires transitive java.sql;
  requires static org.jspecify;

  exports io.github.repeatguard;
  exports io.github.repeatguard.spi;

  uses io.github.repeatguard.spi.LockProviderFactory;
}
