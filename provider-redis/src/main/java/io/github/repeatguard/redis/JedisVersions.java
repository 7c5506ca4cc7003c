package io.github.repeatguard.redis;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.Socket;
import java.util.Optional;
import java.util.function.Supplier;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisException;

/** The calls that differ between Jedis 6, 7 and 8, all of which Spring Boot picks. */
final class JedisVersions {
  private JedisVersions() {}

  /**
   * Returns a client's public method that takes no argument, if it has it. The classes that have
   * these methods, and their result types, have other names in each version.
   */
  static Optional<Supplier<Object>> method(Object client, String name) {
    try {
      Method method = client.getClass().getMethod(name);
      // An application's subclass of the client need not be public.
      method.trySetAccessible();
      return Optional.of(() -> invoke(method, client));
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
  }

  /** Closes a connection at once, even while another thread is stuck in a write to it. */
  static void forceDisconnect(Connection connection) throws IOException {
    if (method(connection, "forceDisconnect").isPresent()) {
      connection.forceDisconnect();
      return;
    }
    // Jedis 6 has only disconnect(), which flushes first and so waits for that write.
    try {
      Field field = Connection.class.getDeclaredField("socket");
      field.setAccessible(true);
      if (field.get(connection) instanceof Socket socket) {
        socket.close();
      }
    } catch (ReflectiveOperationException e) {
      throw new IOException("this version of Jedis hides its socket", e);
    }
  }

  private static Object invoke(Method method, Object client) {
    try {
      return method.invoke(client);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new JedisException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new JedisException("The client's class must be public: " + client.getClass(), e);
    }
  }
}
