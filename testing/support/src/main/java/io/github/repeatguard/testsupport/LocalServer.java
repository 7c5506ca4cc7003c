package io.github.repeatguard.testsupport;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A private server, run from local binaries on a loopback port, that a test can configure and
 * break.
 *
 * <p>Binaries are looked for in {@code REPEATGUARD_TEST_PATH}, then in {@code PATH}, then where
 * Debian puts them. To test on Valkey or MySQL, name its {@code bin} folder in the first.
 */
public final class LocalServer implements Server {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final Engine engine;
  private final Engine.Settings settings;
  private final List<String> command;
  private final Path log;
  private volatile ChildProcess child;

  private LocalServer(Engine engine, Engine.Settings settings, List<String> arguments) {
    this.engine = engine;
    this.settings = settings;
    log = settings.folder().resolve("server.log");
    command = new ArrayList<>(Unchecked.get(() -> engine.install(settings)));
    command.addAll(arguments);
    child = launch();
  }

  /** Prepares a Redis or Valkey server, which has no password unless it is given one. */
  public static Builder redis() {
    return new Builder(new RedisEngine());
  }

  /**
   * Starts Redis as it is installed, with a URL that accepts the loss of its entries in a crash.
   */
  public static Server stockRedis() {
    LocalServer redis = redis().start();
    return new RunningServer(
        redis.address(), place -> "redis://" + place + "?accept-loss=true", redis::close);
  }

  /** Prepares a PostgreSQL server. Its user, {@code repeatguard}, may do anything. */
  public static Builder postgresql() {
    return new Builder(new PostgresEngine());
  }

  /** Prepares a PgBouncer in transaction mode, in front of a PostgreSQL server. */
  public static Builder pgbouncer(Server postgres) {
    return new Builder(new PgBouncerEngine(postgres.address()));
  }

  /** Prepares a MariaDB server. Its user, {@code repeatguard}, may do anything. */
  public static Builder mariadb() {
    return new Builder(MysqlEngine.MARIADB);
  }

  /** Prepares a MySQL server. Its user, {@code repeatguard}, may do anything. */
  public static Builder mysql() {
    return new Builder(MysqlEngine.MYSQL);
  }

  @Override
  public InetSocketAddress address() {
    return Loopback.address(port());
  }

  /** A JDBC URL says nothing of TLS, even if the server has it: add the driver's options. */
  @Override
  public String url(InetSocketAddress via) {
    return engine.url(RunningServer.hostAndPort(via), settings.password(), settings.tls());
  }

  /** Returns the port, which a restart keeps. */
  public int port() {
    return settings.port();
  }

  /** Returns the folder with its data and settings. */
  public Path folder() {
    return settings.folder();
  }

  /** Returns all that it has logged. */
  public String log() {
    return ChildProcess.read(log);
  }

  /** Returns whether its process exists, paused or not. */
  public boolean isAlive() {
    return child.process().isAlive();
  }

  /** Freezes it, and waits until it stands still. Connections stay open and get no answer. */
  public void pause() {
    child.pause();
  }

  /** Lets a paused server go on. */
  public void resume() {
    child.resume();
  }

  /** Crashes it, and waits until it is gone. Its files stay. */
  public void kill() {
    child.kill();
  }

  /** Shuts it down in good order, and waits until it is gone. Its files stay. */
  public void stop() {
    child.end(engine.stopSignal());
  }

  /** Kills it if it still runs, and starts it on the same port and files. */
  public void restart() {
    kill();
    child = launch();
  }

  @Override
  public void close() {
    kill();
    Scratch.delete(folder());
  }

  private ChildProcess launch() {
    int earlier = Files.exists(log) ? log().length() : 0;
    ChildProcess started =
        new ChildProcess(ChildProcess.logged(command, folder(), log), engine.crashSignal());
    Pattern ready = Pattern.compile(engine.ready());
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (!ready.matcher(log().substring(earlier)).find() || !Loopback.listens(port())) {
      if (!started.process().isAlive() || System.nanoTime() - deadline > 0) {
        started.kill();
        throw new IllegalStateException(
            String.join(" ", command) + " did not start:\n" + log().substring(earlier));
      }
      Unchecked.run(() -> Thread.sleep(20));
    }
    return started;
  }

  /** The settings of a server. One builder can start many. */
  public static final class Builder {
    private final Engine engine;
    private final Map<String, String> options = new LinkedHashMap<>();
    private final List<String> arguments = new ArrayList<>();
    private String password;
    private @Nullable Path certificate;

    Builder(Engine engine) {
      this.engine = engine;
      this.password = engine.defaultPassword();
    }

    /** Sets one of the server's own settings, such as {@code maxmemory} or {@code replicaof}. */
    public Builder option(String name, String value) {
      options.put(name, value);
      return this;
    }

    /** Adds to the command line, such as {@code --sentinel}. */
    public Builder arguments(String... more) {
      arguments.addAll(List.of(more));
      return this;
    }

    /** Sets the password. */
    public Builder password(String password) {
      this.password = password;
      return this;
    }

    /** Serves TLS, with a certificate for {@code localhost} and 127.0.0.1. */
    public Builder tls(TestCa authority) {
      certificate = authority.issue("dns:localhost,ip:" + Loopback.HOST);
      return this;
    }

    /** Serves TLS, with a certificate that names only {@code host}. */
    public Builder tls(TestCa authority, String host) {
      certificate = authority.issue("dns:" + host);
      return this;
    }

    /** Starts a server on a free port, and waits until it is up. */
    public LocalServer start() {
      Path folder = Scratch.folder("server");
      if (certificate != null) {
        TestCa.copy(certificate, folder);
      }
      Engine.Settings settings =
          new Engine.Settings(
              folder,
              Loopback.freePort(),
              password,
              certificate != null,
              new LinkedHashMap<>(options));
      return new LocalServer(engine, settings, arguments);
    }
  }
}
