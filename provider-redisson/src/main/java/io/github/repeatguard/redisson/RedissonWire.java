package io.github.repeatguard.redisson;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.Deadline;
import io.github.repeatguard.internal.redis.Request;
import io.github.repeatguard.internal.redis.Wire;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisMovedException;
import org.redisson.client.RedisOutOfMemoryException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.CommandsData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;
import org.redisson.connection.CRC16;
import org.redisson.connection.MasterSlaveConnectionManager;
import org.redisson.misc.RedisURI;

/**
 * A connection of Redisson's low-level client. The layer above it re-sends after a time-out, reads
 * from replicas and sends a redirected write without its {@code WAIT}, so it is left out.
 */
final class RedissonWire implements Wire {
  private static final Map<Request.Verb, RedisCommand<List<Object>>> COMMANDS =
      new EnumMap<>(Request.Verb.class);

  static {
    for (Request.Verb verb : Request.Verb.values()) {
      COMMANDS.put(verb, new RedisCommand<>(verb.name(), new ObjectListReplayDecoder<>()));
    }
  }

  private final RedisConnection connection;
  private final Runnable afterClose;

  /** Redisson would move the connection to a new channel, behind which may be another server. */
  private final Channel channel;

  private volatile CompletableFuture<Void> answered = new CompletableFuture<>();

  private RedissonWire(RedisConnection connection, Runnable afterClose) {
    this.connection = connection;
    this.afterClose = afterClose;
    channel = connection.getChannel();
    // Redisson leaves a command that was written to wait for its time-out.
    channel
        .closeFuture()
        .addListener((ChannelFutureListener) closed -> lose(new ClosedChannelException()));
  }

  /** Connects through a client that stays open. */
  static Wire open(RedisClient client) throws IOException {
    return open(client, () -> {});
  }

  /** Connects through a client that serves this connection alone, and ends with it. */
  static Wire openAndOwn(RedisClient client) throws IOException {
    return open(
        client,
        () -> {
          var unused = client.shutdownAsync();
        });
  }

  static int slotOf(String key) {
    return CRC16.crc16(key.getBytes(ISO_8859_1)) % MasterSlaveConnectionManager.MAX_SLOT;
  }

  private static Wire open(RedisClient client, Runnable afterClose) throws IOException {
    CompletableFuture<RedisConnection> connecting = client.connectAsync().toCompletableFuture();
    try {
      return new RedissonWire(Deadline.await(connecting), afterClose);
    } catch (ExecutionException | SocketTimeoutException e) {
      var unused = connecting.thenAccept(RedissonWire::close);
      afterClose.run();
      Throwable cause = e instanceof ExecutionException ? requireNonNull(e.getCause()) : e;
      throw new IOException("cannot connect: " + cause.getMessage(), cause);
    }
  }

  @Override
  public List<@Nullable Object> send(List<Request> requests) throws IOException {
    List<CommandData<?, ?>> pending = new ArrayList<>(requests.size());
    for (Request request : requests) {
      pending.add(
          new CommandData<>(
              new CompletableFuture<>(),
              ByteArrayCodec.INSTANCE,
              COMMANDS.get(request.verb()),
              request.arguments()));
    }
    answered = new CompletableFuture<>();

    channel
        .writeAndFlush(new CommandsData(answered, pending, false, false))
        .addListener(
            (ChannelFutureListener)
                written -> {
                  if (!written.isSuccess()) {
                    lose(written.cause());
                  }
                });

    try {
      Deadline.await(answered);
    } catch (ExecutionException e) {
      // An error reply to any one command also ends up here.
      if (!pending.stream().allMatch(CommandData::isExecuted)) {
        throw new ClosedException(requireNonNull(e.getCause()));
      }
    }
    List<@Nullable Object> replies = new ArrayList<>(pending.size());
    for (CommandData<?, ?> command : pending) {
      replies.add(command.isSuccess() ? command.getPromise().join() : errorReply(command.cause()));
    }

    return replies;
  }

  @Override
  public void discard() {
    close(connection);
    afterClose.run();
  }

  private void lose(Throwable cause) {
    answered.completeExceptionally(cause);
    close(connection);
  }

  /**
   * Unlike a plain close, this does not tell the application's listeners that the server is gone.
   */
  private static void close(RedisConnection connection) {
    var unused = connection.closeIdleAsync();
  }

  /** Recovers the server's line from Redisson's exception, which also quotes the command. */
  private static ErrorReply errorReply(Throwable error) {
    if (error instanceof RedisMovedException || error instanceof RedisAskException) {
      RedisRedirectException redirect = (RedisRedirectException) error;
      RedisURI target = redirect.getUrl();
      // Nothing reads the slot, whose getter has another type in Redisson 3.
      String code = error instanceof RedisAskException ? "ASK ? " : "MOVED ? ";
      return new ErrorReply(code + new Address(target.getHost(), target.getPort()));
    }
    if (error instanceof RedisRedirectException) {
      // Valkey's REDIRECT, which a replica sends to a client that has asked for it.
      return new ErrorReply("READONLY");
    }
    String message =
        (error instanceof RedisOutOfMemoryException ? "OOM " : "") + error.getMessage();
    int end = message.indexOf(". channel: ");
    return new ErrorReply(end < 0 ? message : message.substring(0, end));
  }
}
