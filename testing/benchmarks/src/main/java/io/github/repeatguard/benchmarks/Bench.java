package io.github.repeatguard.benchmarks;

import io.github.repeatguard.RepeatGuard;
import io.github.repeatguard.testsupport.Server;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a part of the benchmark works with. The server starts on first use. Not thread-safe. */
final class Bench implements AutoCloseable {
  final Site site;
  final Options options;
  final Results results;
  private @Nullable Server server;

  Bench(Site site, Options options, Results results) {
    this.site = site;
    this.options = options;
    this.results = results;
  }

  Server server() {
    if (server == null) {
      server = site.start();
    }
    return server;
  }

  Field field() throws Exception {
    return site.field(server().url());
  }

  /** Returns the providers that the options leave in. */
  List<String> providers() {
    return site.providers().stream().filter(name -> options.wants(Contender.nameOf(name))).toList();
  }

  /** Returns a builder with default settings. */
  RepeatGuard.Builder guard(String provider) {
    return RepeatGuard.builder().url(server().url()).provider(provider);
  }

  /** Returns the name of a row that is about one provider on this store. */
  String subject(String provider) {
    return provider.equals(site.toString()) ? provider : site + " (" + provider + ")";
  }

  @Override
  public void close() {
    stopServer();
  }

  /** The next use starts a new one. */
  void stopServer() {
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
