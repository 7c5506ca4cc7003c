package io.github.repeatguard.redisson;

import io.github.repeatguard.internal.redis.Address;
import io.github.repeatguard.internal.redis.Login;
import io.github.repeatguard.internal.redis.OwnPool;
import io.github.repeatguard.internal.redis.Wire;
import io.github.repeatguard.internal.thread.Daemons;
import io.netty.channel.EventLoopGroup;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.config.SslVerificationMode;
import org.redisson.misc.RedisURI;

/**
 * The threads behind connections that are opened from a URL. {@code Redisson.create} would start a
 * timer thread that no setting can make a daemon.
 */
final class OwnRedisson {
  /**
   * One thread will do, since commands come in batches. It is of Netty's own kind, for which Netty
   * caches buffers.
   */
  @SuppressWarnings("deprecation") // its successor is not in Netty 4.1, which Spring Boot 3 picks
  private final EventLoopGroup loop =
      new io.netty.channel.nio.NioEventLoopGroup(
          1, new DefaultThreadFactory("repeatguard-redisson", true));

  private final Timer timer = new HashedWheelTimer(Daemons.named("redisson-timer"));

  /** A client keeps the address that it first resolved, so each connection gets a new one. */
  OwnPool.Opener opener(Address address, Login login) {
    return () -> RedissonWire.openAndOwn(RedisClient.create(config(address, login)));
  }

  void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    timer.stop();
  }

  private RedisClientConfig config(Address address, Login login) throws UnknownHostException {
    InetSocketAddress resolved = new InetSocketAddress(address.host(), address.port());
    if (resolved.isUnresolved()) {
      throw new UnknownHostException("the host name is unknown");
    }
    Login.Tls tls = login.tls();
    RedisClientConfig config =
        new RedisClientConfig()
            .setAddress(
                resolved,
                new RedisURI(tls != null ? "rediss" : "redis", address.host(), address.port()))
            .setGroup(loop)
            .setExecutor(loop)
            .setTimer(timer)
            .setResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .setConnectTimeout(Wire.CONNECT_MILLIS)
            .setCommandTimeout(Wire.REPLY_MILLIS)
            .setPingConnectionInterval(0)
            .setTcpNoDelay(true)
            .setUsername(login.user())
            .setPassword(login.password())
            .setDatabase(login.database())
            .setSslVerificationMode(SslVerificationMode.STRICT);
    if (tls != null) {
      config.setSslTrustManagerFactory(tls.trust()).setSslKeyManagerFactory(tls.keys());
      if (!tls.protocols().isEmpty()) {
        config.setSslProtocols(tls.protocols().toArray(String[]::new));
      }
      if (!tls.ciphers().isEmpty()) {
        config.setSslCiphers(tls.ciphers().toArray(String[]::new));
      }
    }
    return config;
  }
}
