package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.h2.tools.Server;

/** An H2 database on disk with its default settings, served by a JVM of its own. */
final class LoneH2 implements Deployment {
  private final Path folder = Scratch.folder("h2");
  private final int port = Loopback.freePort();

  /** An administrator of H2 can run code, so the machine's other users must not guess this. */
  private final String database = "repeatguard;USER=repeatguard;PASSWORD=" + UUID.randomUUID();

  private final ChildJvm.Builder launcher =
      ChildJvm.of(Server.class, "-tcp", "-tcpPort", "" + port, "-baseDir", folder.toString())
          .options("-Dh2.bindAddress=" + Loopback.HOST);
  private volatile ChildJvm server;

  LoneH2() throws SQLException {
    // The server lets no client create a database.
    DriverManager.getConnection("jdbc:h2:" + folder + "/" + database).close();
    server = launch();
  }

  @Override
  public String url() {
    return "jdbc:h2:tcp://" + Loopback.HOST + ":" + port + "/" + database;
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault(
            "crash and restart",
            () -> {
              server.close();
              server = launch();
            }));
  }

  @Override
  public void close() {
    server.close();
  }

  /** The server prints a line once it listens. */
  private ChildJvm launch() {
    ChildJvm started = launcher.start();
    Commands.answer(started);
    return started;
  }
}
