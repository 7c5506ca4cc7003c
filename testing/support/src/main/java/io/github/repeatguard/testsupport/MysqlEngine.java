package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** MariaDB and MySQL, which differ in little but how a data folder is made. */
enum MysqlEngine implements Engine {
  MARIADB,
  MYSQL;

  private static final String LOGIN =
      """
      CREATE DATABASE IF NOT EXISTS %1$s;
      CREATE USER IF NOT EXISTS '%1$s'@'%%' IDENTIFIED BY '%2$s';
      GRANT ALL ON *.* TO '%1$s'@'%%' WITH GRANT OPTION;
      """;

  @Override
  public List<String> install(Settings settings) throws IOException {
    Path server =
        this == MARIADB
            ? Programs.find("mariadb-server", "mariadbd")
            : Programs.find("mysql-server", "mysqld");
    Path base = server.toRealPath().resolveSibling("..").normalize();
    List<String> common = new ArrayList<>(List.of("--no-defaults", "--basedir=" + base));
    common.add("--datadir=" + settings.file("data"));
    // Servers that share a folder for temporary tables delete each other's when they start.
    common.add("--tmpdir=" + settings.folder());
    common.add("--skip-name-resolve");
    if (AS_ROOT) {
      common.add("--user=root");
    }

    List<String> setup = new ArrayList<>(common);
    if (this == MARIADB) {
      setup.add(0, base.resolve("bin/mariadb-install-db").toString());
      setup.add("--skip-test-db");
    } else {
      setup.add(0, server.toString());
      setup.add("--initialize-insecure");
    }
    ChildProcess.run(setup, settings.folder());
    String password = settings.password().replace("\\", "\\\\").replace("'", "''");
    Files.writeString(settings.folder().resolve("login.sql"), LOGIN.formatted(USER, password));

    List<String> command = new ArrayList<>(common);
    command.add(0, server.toString());
    command.addAll(List.of("--bind-address=" + Loopback.HOST, "--port=" + settings.port()));
    command.addAll(List.of("--socket=socket", "--max-connections=320"));
    command.add("--character-set-server=utf8mb4");
    command.add("--init-file=" + settings.file("login.sql"));
    if (this == MYSQL) {
      command.add("--mysqlx=OFF");
    }
    if (settings.tls()) {
      command.add("--ssl-ca=" + settings.file(TestCa.AUTHORITY));
      command.add("--ssl-cert=" + settings.file(TestCa.CERTIFICATE));
      command.add("--ssl-key=" + settings.file(TestCa.KEY));
    }
    settings.options().forEach((name, value) -> command.add("--" + name + "=" + value));
    return command;
  }

  @Override
  public String ready() {
    return "ready for connections";
  }

  @Override
  public String url(String hostAndPort, String password, boolean tls) {
    String place = "://" + hostAndPort + "/" + USER + "?user=" + USER + "&password=";
    // MariaDB's driver takes an option as it stands, and wants TLS unless it is told otherwise.
    return this == MARIADB
        ? "jdbc:mariadb" + place + password + (tls ? "" : "&sslMode=disable")
        : "jdbc:mysql" + place + Engine.encode(password);
  }

  @Override
  public Image image() {
    return new Image(
        this == MARIADB ? "mariadb:10.11" : "mysql:8.4",
        3306,
        Map.of("MYSQL_ROOT_PASSWORD", defaultPassword()),
        List.of("--max-connections=320"),
        "port: 3306 ",
        LOGIN.formatted(USER, defaultPassword()));
  }
}
