package io.github.repeatguard.testsupport;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A private RabbitMQ from Debian's package, on loopback, with the user {@code guest}. */
public final class RabbitServer implements AutoCloseable {
  /** The one on the PATH switches to the system's user and files. */
  private static final String PROGRAM = "/usr/lib/rabbitmq/bin/rabbitmq-server";

  private final Path folder = Scratch.folder("rabbitmq");
  private final int port = Loopback.freePort();
  private final ChildProcess nameServer;
  private final ChildProcess broker;

  /** Starts a broker, and waits until it is up. */
  public RabbitServer() {
    if (!Files.isExecutable(Path.of(PROGRAM))) {
      throw new IllegalStateException("Cannot find " + PROGRAM + ". Install rabbitmq-server.");
    }
    // Erlang would otherwise start a name server of its own, which outlives the test.
    int names = Loopback.freePort();
    nameServer = launch(List.of("epmd"), names);
    Wait.until("Erlang's name server", Duration.ofSeconds(60), () -> Loopback.listens(names));
    broker = launch(List.of(PROGRAM), names);
    Wait.until(
        "RabbitMQ to start", Duration.ofMinutes(3), () -> Loopback.listens(port) || throwIfDead());
  }

  /** Returns its AMQP port. */
  public int port() {
    return port;
  }

  @Override
  public void close() {
    broker.kill();
    nameServer.kill();
    Scratch.delete(folder);
  }

  private boolean throwIfDead() {
    if (broker.process().isAlive()) {
      return false;
    }
    throw new IllegalStateException(
        "RabbitMQ did not start:\n" + ChildProcess.read(folder.resolve("server.log")));
  }

  private ChildProcess launch(List<String> command, int names) {
    ProcessBuilder builder = ChildProcess.logged(command, folder, folder.resolve("server.log"));
    Map<String, String> environment = builder.environment();
    environment.put("HOME", folder.toString());
    environment.put("ERL_EPMD_ADDRESS", Loopback.HOST);
    environment.put("ERL_EPMD_PORT", String.valueOf(names));
    environment.put("RABBITMQ_NODENAME", "test" + port + "@localhost");
    environment.put("RABBITMQ_NODE_IP_ADDRESS", Loopback.HOST);
    environment.put("RABBITMQ_NODE_PORT", String.valueOf(port));
    environment.put("RABBITMQ_DIST_PORT", String.valueOf(Loopback.freePort()));
    environment.put("ERL_FLAGS", "+sbwt none -kernel inet_dist_use_interface {127,0,0,1}");
    for (String setting :
        List.of(
            "MNESIA_BASE", "LOG_BASE", "CONFIG_FILE", "CONF_ENV_FILE", "ENABLED_PLUGINS_FILE")) {
      environment.put("RABBITMQ_" + setting, folder.resolve(setting).toString());
    }
    return new ChildProcess(builder, "KILL");
  }
}
