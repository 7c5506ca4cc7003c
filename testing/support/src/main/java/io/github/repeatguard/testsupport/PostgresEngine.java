package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** PostgreSQL. It refuses to run as root, so root runs it as {@code nobody}. */
final class PostgresEngine implements Engine {
  @Override
  public List<String> install(Settings settings) throws IOException {
    Path server = Programs.find("postgresql", "postgres").toRealPath();
    Path folder = settings.folder();
    Files.writeString(folder.resolve("password"), settings.password());
    if (AS_ROOT) {
      handOver(folder);
    }
    List<String> initdb = command(server.resolveSibling("initdb"), settings);
    initdb.addAll(List.of("-U", USER, "--pwfile=password", "--auth=scram-sha-256"));
    initdb.addAll(List.of("--encoding=UTF8", "--locale=C", "--no-sync"));
    ChildProcess.run(initdb, folder);

    Map<String, String> options = new LinkedHashMap<>();
    options.put("listen_addresses", Loopback.HOST);
    options.put("port", Integer.toString(settings.port()));
    options.put("unix_socket_directories", "");
    options.put("max_connections", "320");
    if (settings.tls()) {
      options.put("ssl", "on");
      options.put("ssl_cert_file", settings.file(TestCa.CERTIFICATE));
      options.put("ssl_key_file", settings.file(TestCa.KEY));
    }
    options.putAll(settings.options());
    List<String> command = command(server, settings);
    options.forEach((name, value) -> command.addAll(List.of("-c", name + "=" + value)));
    return command;
  }

  @Override
  public String ready() {
    return "database system is ready to accept";
  }

  @Override
  public String url(String hostAndPort, String password, boolean tls) {
    return "jdbc:postgresql://%s/postgres?user=%s&password=%s"
        .formatted(hostAndPort, USER, Engine.encode(password));
  }

  @Override
  public Image image() {
    return new Image(
        "postgres:15",
        5432,
        Map.of("POSTGRES_USER", USER, "POSTGRES_PASSWORD", defaultPassword()),
        List.of("postgres", "-c", "max_connections=320"),
        // A set-up server comes first and says the same, but it is not process 1.
        "[1] LOG:  database system is ready",
        "");
  }

  /** Skips the checkpoint as SIGKILL would, but leaves no back end or shared memory behind. */
  @Override
  public String crashSignal() {
    return "QUIT";
  }

  @Override
  public String stopSignal() {
    return "INT";
  }

  private static List<String> command(Path program, Settings settings) {
    List<String> command = new ArrayList<>();
    if (AS_ROOT) {
      command.add(Programs.find("util-linux", "setpriv").toString());
      command.addAll(List.of("--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.addAll(List.of(program.toString(), "-D", settings.file("data")));
    return command;
  }

  static void handOver(Path folder) throws IOException {
    UserPrincipal nobody =
        folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        Files.setOwner(path, nobody);
      }
    }
  }
}
