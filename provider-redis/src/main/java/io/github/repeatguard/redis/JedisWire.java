package io.github.repeatguard.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.repeatguard.internal.event.Log;
import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.Login;
import io.github.repeatguard.internal.redis.OwnPool;
import io.github.repeatguard.internal.redis.Request;
import io.github.repeatguard.internal.redis.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * A Jedis connection. It uses only what Jedis 6 has, which is the version that Spring Boot 3 picks.
 */
final class JedisWire implements Wire {

  /** A write of less than this fits in the socket's buffer, and so cannot block. */
  private static final int BUFFERED_BYTES = 16 * 1024;

  private static final Map<Request.Verb, ProtocolCommand> COMMANDS =
      new EnumMap<>(Request.Verb.class);

  static {
    for (Request.Verb verb : Request.Verb.values()) {
      byte[] name = verb.name().getBytes(US_ASCII);
      COMMANDS.put(verb, () -> name);
    }
  }

  private final Connection connection;
  private final Closeable socket;
  private final @Nullable Polling polling;

  JedisWire(Connection connection, Closeable socket) {
    this(connection, socket, null);
  }

  private JedisWire(Connection connection, Closeable socket, @Nullable Polling polling) {
    this.connection = connection;
    this.socket = socket;
    this.polling = polling;
  }

  static OwnPool.Opener opener(Address address, Login login) {
    JedisSocketFactory sockets =
        new DefaultJedisSocketFactory(
            new HostAndPort(address.host(), address.port()), config(login));
    // A TLS socket shows no bytes until it is read, and on one processor polling stops the server.
    boolean polls = login.tls() == null && Runtime.getRuntime().availableProcessors() > 1;
    Polling polling = polls ? new Polling(System::nanoTime) : null;
    return () -> open(sockets.createSocket(), login, polling);
  }

  /**
   * Logs in without Jedis's handshake, which differs between its versions. Jedis 8 sends HELLO, and
   * a server that does not know that quotes its arguments, the password among them.
   */
  private static Wire open(Socket socket, Login login, @Nullable Polling polling) {
    JedisWire wire = new JedisWire(new Connection(() -> socket), socket, polling);
    try {
      if (login.password() != null) {
        CommandArguments auth = new CommandArguments(Protocol.Command.AUTH);
        Stream.of(login.user(), login.password()).filter(Objects::nonNull).forEach(auth::add);
        wire.connection.executeCommand(auth);
      }
      if (login.database() != 0) {
        wire.connection.select(login.database());
      }
      return wire;
    } catch (RuntimeException e) {
      wire.discard();
      throw e;
    }
  }

  @Override
  public List<@Nullable Object> send(List<Request> requests) throws IOException {
    write(requests);
    return polling != null && socket instanceof Socket own
        ? polling.read(() -> own.getInputStream().available(), () -> read(requests.size()))
        : read(requests.size());
  }

  private void write(List<Request> requests) throws IOException {
    CompletableFuture<Boolean> written = mayBlock(requests) ? discardUnlessCompleted() : null;
    try {
      for (Request request : requests) {
        connection.sendCommand(arguments(request));
      }
      // Jedis has no other public way to flush.
      connection.getMany(0);

    } catch (JedisConnectionException e) {
      throw written != null && written.isDone() ? timeOut(e) : translate(e);
    } finally {
      if (written != null) {
        written.complete(true);
      }
    }
  }

  private List<@Nullable Object> read(int count) throws IOException {
    try {
      return withErrorReplies(connection.getMany(count));
    } catch (JedisConnectionException e) {
      throw translate(e);
    }
  }

  @Override
  public void discard() {
    try {
      socket.close();
    } catch (IOException e) {
      Log.debug("Could not close a Redis connection", e);
    }
  }

  static CommandArguments arguments(Request request) {
    CommandArguments arguments = new CommandArguments(COMMANDS.get(request.verb()));
    for (byte[] argument : request.arguments()) {
      // The overload for byte[] would copy it.
      arguments.add((Rawable) () -> argument);
    }
    return arguments;
  }

  static List<@Nullable Object> withErrorReplies(List<@Nullable Object> replies) {
    replies.replaceAll(
        reply ->
            reply instanceof JedisDataException e
                ? new ErrorReply(String.valueOf(e.getMessage()))
                : reply);
    return replies;
  }

  static IOException translate(JedisConnectionException e) {
    return e.getCause() instanceof SocketTimeoutException ? timeOut(e) : new ClosedException(e);
  }

  private static IOException timeOut(JedisConnectionException cause) {
    IOException timeOut = new SocketTimeoutException("no answer in time");
    timeOut.initCause(cause);
    return timeOut;
  }

  private static boolean mayBlock(List<Request> requests) {
    int bytes = 0;
    for (Request request : requests) {
      for (byte[] argument : request.arguments()) {
        bytes += argument.length;
      }
    }
    return bytes >= BUFFERED_BYTES;
  }

  /** A socket's time-out covers only reads, so a write to a silent server needs its own. */
  private CompletableFuture<Boolean> discardUnlessCompleted() {
    CompletableFuture<Boolean> written = new CompletableFuture<>();
    var unused =
        written
            .completeOnTimeout(false, REPLY_MILLIS, TimeUnit.MILLISECONDS)
            .thenAccept(
                inTime -> {
                  if (!inTime) {
                    discard();
                  }
                });
    return written;
  }

  @SuppressWarnings("deprecation") // its successor, SslOptions, takes no trust manager
  private static JedisClientConfig config(Login login) {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .connectionTimeoutMillis(CONNECT_MILLIS)
            .socketTimeoutMillis(REPLY_MILLIS);
    Login.Tls tls = login.tls();
    if (tls == null) {
      return config.build();
    }
    SSLParameters parameters = new SSLParameters();
    // Jedis 6 checks the host name only when it is told to.
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    if (!tls.protocols().isEmpty()) {
      parameters.setProtocols(tls.protocols().toArray(String[]::new));
    }
    if (!tls.ciphers().isEmpty()) {
      parameters.setCipherSuites(tls.ciphers().toArray(String[]::new));
    }
    return config
        .ssl(true)
        .sslParameters(parameters)
        .sslSocketFactory(context(tls).getSocketFactory())
        .build();
  }

  private static SSLContext context(Login.Tls tls) {
    KeyManagerFactory keys = tls.keys();
    TrustManagerFactory trust = tls.trust();
    try {
      if (keys == null && trust == null) {
        return SSLContext.getDefault();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          keys == null ? null : keys.getKeyManagers(),
          trust == null ? null : trust.getTrustManagers(),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM cannot set up TLS", e);
    }
  }
}
