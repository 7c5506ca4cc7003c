package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** PgBouncer in transaction mode, in front of a PostgreSQL server that has the same login. */
record PgBouncerEngine(InetSocketAddress postgres) implements Engine {
  @Override
  public List<String> install(Settings settings) throws IOException {
    StringBuilder config =
        new StringBuilder(
            """
            [databases]
            * = host=%s port=%d
            [pgbouncer]
            listen_addr = %s
            listen_port = %d
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = users
            pool_mode = transaction
            ignore_startup_parameters = extra_float_digits
            """
                .formatted(
                    postgres.getHostString(), postgres.getPort(), Loopback.HOST, settings.port()));
    settings.options().forEach((name, value) -> config.append(name + " = " + value + "\n"));
    Files.writeString(settings.folder().resolve("pgbouncer.ini"), config);
    Files.writeString(
        settings.folder().resolve("users"), "\"%s\" \"%s\"\n".formatted(USER, settings.password()));

    List<String> command =
        new ArrayList<>(List.of(Programs.find("pgbouncer", "pgbouncer").toString()));
    if (AS_ROOT) {
      PostgresEngine.handOver(settings.folder());
      command.add("--user=nobody");
    }
    command.add(settings.file("pgbouncer.ini"));
    return command;
  }

  @Override
  public String ready() {
    return "process up";
  }

  @Override
  public String url(String hostAndPort, String password, boolean tls) {
    return new PostgresEngine().url(hostAndPort, password, tls);
  }

  @Override
  public Image image() {
    throw new UnsupportedOperationException("PgBouncer runs only as a LocalServer");
  }
}
