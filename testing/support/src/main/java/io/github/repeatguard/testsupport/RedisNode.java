package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A private Redis server, with a way to send it commands that needs no client library. */
public final class RedisNode implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofSeconds(90);

  /**
   * What all nodes of a deployment share.
   *
   * @param password or "" for none
   * @param tls signs their certificates, or null for no TLS
   * @param options settings that override the fixture's own
   */
  public record Settings(String password, @Nullable TestCa tls, Map<String, String> options) {
    /** No password and no TLS. */
    public static Settings of(Map<String, String> options) {
      return new Settings("", null, options);
    }
  }

  private final LocalServer server;
  private final Settings settings;

  RedisNode(LocalServer.Builder builder, Settings settings) {
    this.settings = settings;
    builder.password(settings.password());
    if (settings.tls() != null) {
      builder.tls(settings.tls());
    }
    settings.options().forEach(builder::option);
    server = builder.start();
  }

  /** Starts a primary whose writes outlive a crash, and whose replicas sync without delay. */
  public static RedisNode start(Settings settings) {
    return new RedisNode(durable(), settings);
  }

  static LocalServer.Builder durable() {
    return LocalServer.redis()
        .option("appendonly", "yes")
        .option("save", "\"\"")
        .option("repl-diskless-sync-delay", "0")
        .option("repl-ping-replica-period", "1");
  }

  /** Starts a replica of this node, and waits until it is in sync. */
  public RedisNode startReplica() {
    RedisNode replica =
        new RedisNode(durable().option("replicaof", Loopback.HOST + " " + port()), settings);
    await("a replica's first sync", () -> isFollowedBy(replica));
    return replica;
  }

  /** Returns its process, to kill, pause or restart. */
  public LocalServer server() {
    return server;
  }

  /** Returns its port. */
  public int port() {
    return server.port();
  }

  /**
   * Sends a command on a new connection. Text goes both ways as ISO 8859-1, a character for a byte.
   *
   * @return a {@code String}, {@code Long}, {@code List} or null
   * @throws IllegalStateException if the server is down or answers with an error
   */
  public @Nullable Object call(Object... command) {
    TestCa tls = settings.tls();
    try (Socket socket =
        tls == null ? new Socket() : tls.sslContext().getSocketFactory().createSocket()) {
      socket.connect(server.address(), 5_000);
      socket.setSoTimeout(10_000);
      DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      if (!settings.password().isEmpty()) {
        socket.getOutputStream().write(encode("AUTH", settings.password()));
        read(in);
      }
      socket.getOutputStream().write(encode(command));
      return read(in);
    } catch (IOException e) {
      throw new IllegalStateException(command[0] + " failed on port " + port(), e);
    }
  }

  /** Sends a command, and returns its reply as text. */
  public String text(Object... command) {
    return String.valueOf(call(command));
  }

  /** Returns whether this node is up, and says that it is a primary. */
  public boolean isPrimary() {
    return server.isAlive() && text("INFO", "replication").contains("role:master");
  }

  /** Returns whether {@code replica} is up and follows this node, with its sync done. */
  public boolean isFollowedBy(RedisNode replica) {
    return replica.server.isAlive()
        && text("INFO", "replication").contains("port=" + replica.port() + ",state=online")
        && replica.text("INFO", "replication").contains("master_link_status:up");
  }

  /** Breaks this replica's link to its primary. It stays up, so a failover can promote it. */
  public void cutOff() {
    call("CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong");
    call("CLIENT", "KILL", "TYPE", "master");
  }

  /** Undoes {@link #cutOff}, also on a node that has been promoted since. */
  public void reconnect() {
    call("CONFIG", "SET", "masteruser", "", "masterauth", settings.password());
    call("CONFIG", "REWRITE");
  }

  @Override
  public void close() {
    server.close();
  }

  /** Returns the URL of a deployment: this node's scheme and login, and the given addresses. */
  String url(String kind, List<RedisNode> nodes) {
    String own = server.url();
    return own.substring(0, own.lastIndexOf(Loopback.HOST)).replace("://", "-" + kind + "://")
        + nodes.stream().map(n -> Loopback.HOST + ":" + n.port()).collect(Collectors.joining(","));
  }

  /** Waits for a condition, which may fail while servers start or change roles. */
  static void await(String what, BooleanSupplier condition) {
    Wait.until(what, LIMIT, condition);
  }

  private static byte[] encode(Object... command) {
    StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
    for (Object part : command) {
      request
          .append('$')
          .append(part.toString().length())
          .append("\r\n")
          .append(part)
          .append("\r\n");
    }
    return request.toString().getBytes(ISO_8859_1);
  }

  /** Reads one reply or command, as {@link #call} returns it. */
  public static @Nullable Object read(DataInputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next; (next = in.readUnsignedByte()) != '\n'; ) {
      line.append((char) next);
    }
    String rest = line.substring(1, line.length() - 1);
    return switch (line.charAt(0)) {
      case '+' -> rest;
      case ':' -> Long.valueOf(rest);
      case '$' -> rest.equals("-1") ? null : bulk(in, Integer.parseInt(rest));
      case '*' -> list(in, Integer.parseInt(rest));
      default -> throw new IllegalStateException(rest);
    };
  }

  private static String bulk(DataInputStream in, int length) throws IOException {
    byte[] withLineEnd = new byte[length + 2];
    in.readFully(withLineEnd);
    return new String(withLineEnd, 0, length, ISO_8859_1);
  }

  private static List<@Nullable Object> list(DataInputStream in, int size) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    while (items.size() < size) {
      items.add(read(in));
    }
    return items;
  }
}
