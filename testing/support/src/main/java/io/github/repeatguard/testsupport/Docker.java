package io.github.repeatguard.testsupport;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

/** Starts servers through Testcontainers. */
final class Docker {
  private Docker() {}

  static boolean answers() {
    return !"false".equals(System.getenv("REPEATGUARD_TEST_DOCKER"))
        && isSetUp()
        && DockerClientFactory.instance().isDockerAvailable();
  }

  static Server start(Engine engine) {
    Engine.Image image = engine.image();
    GenericContainer<?> container = new GenericContainer<>(image.name());
    container.addExposedPort(image.port());
    image.environment().forEach(container::addEnv);
    container.setCommand(image.command().toArray(String[]::new));
    if (!image.setupSql().isEmpty()) {
      container.withCopyToContainer(
          Transferable.of(image.setupSql()), "/docker-entrypoint-initdb.d/setup.sql");
    }
    container.setWaitStrategy(
        Wait.forLogMessage(".*" + Pattern.quote(image.ready()) + ".*", 1)
            .withStartupTimeout(Duration.ofMinutes(3)));
    container.start();
    return new RunningServer(
        new InetSocketAddress(container.getHost(), container.getMappedPort(image.port())),
        place -> engine.url(place, engine.defaultPassword(), false),
        container::stop);
  }

  /** Testcontainers takes seconds, and logs an error, to learn that a machine has no engine. */
  private static boolean isSetUp() {
    String home = System.getProperty("user.home");
    return System.getenv("DOCKER_HOST") != null
        || Stream.of(
                Path.of("/var/run/docker.sock"),
                Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", "/run"), "docker.sock"),
                Path.of(home, ".docker/run/docker.sock"),
                Path.of(home, ".docker/desktop/docker.sock"),
                Path.of(home, ".testcontainers.properties"))
            .anyMatch(Files::exists);
  }
}
