package io.github.repeatguard.testsupport;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A private Kafka broker, in a JVM of its own. A module that starts one needs {@code
 * spring-kafka-test}, which brings the broker's jars. A topic is created when it is first used.
 */
public final class KafkaServer implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final String CLUSTER_ID = "cmVwZWF0Z3VhcmQtdGVzdA";

  private final Path folder = Scratch.folder("kafka");
  private final int port = Loopback.freePort();
  private final ChildJvm broker;

  /** Starts a broker whose topics have so many partitions, and waits until it is up. */
  public KafkaServer(int partitions) {
    Path settings = folder.resolve("server.properties");
    Unchecked.run(() -> Files.writeString(settings, settings(partitions)));
    try (ChildJvm format =
        jvm("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", settings.toString())) {
      if (format.awaitExit(START_LIMIT) != 0) {
        throw new IllegalStateException("Kafka could not format its folder:\n" + format.errors());
      }
    }
    broker = jvm("kafka.Kafka", settings.toString());
    Wait.until("Kafka to start", START_LIMIT, () -> Loopback.listens(port));
  }

  /** Returns the value for a client's {@code bootstrap.servers}. */
  public String address() {
    return Loopback.HOST + ":" + port;
  }

  @Override
  public void close() {
    broker.close();
    Scratch.delete(folder);
  }

  private String settings(int partitions) {
    return """
    process.roles=broker,controller
    node.id=1
    listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@%2$s
    log.dirs=%3$s
    num.partitions=%4$d
    offsets.topic.num.partitions=1
    offsets.topic.replication.factor=1
    group.initial.rebalance.delay.ms=0
    group.min.session.timeout.ms=1000
    broker.session.timeout.ms=60000
    """
        .formatted(
            address(),
            Loopback.HOST + ":" + Loopback.freePort(),
            folder.resolve("data"),
            partitions);
  }

  private static ChildJvm jvm(String main, String... arguments) {
    ClassLoader loader = KafkaServer.class.getClassLoader();
    return ChildJvm.start(Unchecked.get(() -> Class.forName(main, false, loader)), arguments);
  }
}
