package io.github.repeatguard.testsupport;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;

/** An H2 database on disk, served over TCP by this JVM. */
final class H2Server {
  private H2Server() {}

  static Server start() throws SQLException {
    // H2 reads this when it loads. If that is past, the server still turns other hosts away.
    System.setProperty("h2.bindAddress", Loopback.HOST);
    Path folder = Scratch.folder("h2");
    // An administrator of H2 can run code, so the machine's other users must not guess this.
    String login = ";USER=" + Engine.USER + ";PASSWORD=" + UUID.randomUUID();
    Connection keepsItOpen =
        DriverManager.getConnection(
            "jdbc:h2:" + folder.resolve("repeatguard") + login + ";DB_CLOSE_ON_EXIT=FALSE");
    org.h2.tools.Server tcp =
        org.h2.tools.Server.createTcpServer(
                "-tcpPort", "0", "-tcpDaemon", "-baseDir", folder.toString())
            .start();
    return new RunningServer(
        Loopback.address(tcp.getPort()),
        place -> "jdbc:h2:tcp://" + place + "/repeatguard" + login,
        () -> {
          tcp.stop();
          keepsItOpen.close();
          Scratch.delete(folder);
        });
  }
}
