package io.github.repeatguard.spring;

import io.github.repeatguard.spi.StoreUrl;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties that the starter reads itself; the guard reads its durations. They are described
 * in {@code spring-configuration-metadata.json}. A blank one is not set.
 */
@ConfigurationProperties("repeatguard")
public record RepeatGuardProperties(
    @DefaultValue("") String url,
    @DefaultValue("") String provider,
    @DefaultValue("") String namespace,
    @DefaultValue("false") boolean acceptLoss,
    @DefaultValue Jdbc jdbc,
    @DefaultValue Redis redis,
    @DefaultValue List<String> identityHeaders,
    @DefaultValue Filter filter,
    @DefaultValue Endpoint endpoint) {

  public record Jdbc(
      @DefaultValue("") String table,
      @DefaultValue("") String schema,
      @DefaultValue("4") int maxConnections,
      @DefaultValue("true") boolean createTable) {}

  public record Redis(@Nullable Integer replicas, @DefaultValue("false") boolean acceptEviction) {}

  public record Filter(
      @Nullable Integer order,
      @DefaultValue List<String> methods,
      @DefaultValue List<String> includePaths,
      @DefaultValue List<String> excludePaths,
      @DefaultValue List<String> formTokenPaths,
      @DefaultValue List<String> requireKeyPaths) {}

  public record Endpoint(@DefaultValue("") String writeRole) {}

  @Override
  public String toString() {
    return "RepeatGuardProperties[" + StoreUrl.redact(url) + "]";
  }
}
