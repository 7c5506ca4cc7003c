package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Redis or Valkey. Settings go in a file, which the server may rewrite as its role changes. */
final class RedisEngine implements Engine {
  @Override
  public List<String> install(Settings settings) throws IOException {
    Path server = Programs.find("redis-server", "redis-server", "valkey-server");
    List<String> lines = new ArrayList<>(List.of("bind " + Loopback.HOST));
    if (settings.tls()) {
      lines.add("port 0");
      lines.add("tls-port " + settings.port());
      lines.add("tls-cert-file " + quote(settings.file(TestCa.CERTIFICATE)));
      lines.add("tls-key-file " + quote(settings.file(TestCa.KEY)));
      lines.add("tls-ca-cert-file " + quote(settings.file(TestCa.AUTHORITY)));
      lines.addAll(List.of("tls-auth-clients no", "tls-replication yes", "tls-cluster yes"));
    } else {
      lines.add("port " + settings.port());
    }
    if (!settings.password().isEmpty()) {
      lines.add("requirepass " + quote(settings.password()));
      lines.add("masterauth " + quote(settings.password()));
    }
    settings.options().forEach((name, value) -> lines.add(name + " " + value));
    Files.write(settings.folder().resolve("redis.conf"), lines);
    return List.of(server.toString(), settings.file("redis.conf"));
  }

  @Override
  public String ready() {
    return "Ready to accept connections|Sentinel ID is";
  }

  @Override
  public String url(String hostAndPort, String password, boolean tls) {
    String login = password.isEmpty() ? "" : ":" + Engine.encode(password) + "@";
    return (tls ? "rediss://" : "redis://") + login + hostAndPort;
  }

  @Override
  public Image image() {
    return new Image(
        "redis:7",
        6379,
        Map.of(),
        List.of("redis-server", "--appendonly", "yes"),
        "Ready to accept",
        "");
  }

  @Override
  public String defaultPassword() {
    return "";
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
