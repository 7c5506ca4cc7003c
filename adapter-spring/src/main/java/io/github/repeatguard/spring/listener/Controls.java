package io.github.repeatguard.spring.listener;

import io.github.repeatguard.internal.type.Supertypes;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

/**
 * Watches the objects with which a listener answers its broker by hand. A method that hands its
 * message back and returns has not done the work, so its key must be free for the redelivery.
 */
final class Controls {
  private static final Set<String> TYPES =
      Set.of(
          "com.rabbitmq.client.Channel",
          "jakarta.jms.Session",
          "org.springframework.kafka.support.Acknowledgment");

  private static final Set<String> HANDING_BACK =
      Set.of("basicNack", "basicRecover", "basicReject", "nack", "recover", "rollback");

  /** For each class, the control's interface that it implements, if any. */
  private static final ClassValue<Class<?>[]> INTERFACES =
      new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
          return Supertypes.of(type).stream()
              .filter(level -> TYPES.contains(level.getName()))
              .toArray(Class<?>[]::new);
        }
      };

  private final IntUnaryOperator toDelivered;
  private final boolean mayAcknowledge;
  private volatile int handedBackFrom = -1;

  /** Watches the controls of a single message. */
  Controls() {
    this(IntUnaryOperator.identity(), true);
  }

  /**
   * @param toDelivered turns a position in the method's batch into one in the container's
   * @param mayAcknowledge false if the rest of the container's batch is still to be done
   */
  Controls(IntUnaryOperator toDelivered, boolean mayAcknowledge) {
    this.toDelivered = toDelivered;
    this.mayAcknowledge = mayAcknowledge;
  }

  /** Returns the control of a type among the arguments and their headers. */
  static <T> @Nullable T find(Class<T> type, @Nullable Object[] arguments) {
    for (Object argument : arguments) {
      Object headers = argument instanceof Message<?> message ? message.getHeaders() : argument;
      if (type.isInstance(argument)) {
        return type.cast(argument);
      } else if (headers instanceof Map<?, ?> map) {
        for (Object value : map.values()) {
          if (type.isInstance(value)) {
            return type.cast(value);
          }
        }
      }
    }
    return null;
  }

  /** Returns the position of the first message that the method handed back, or -1. */
  int handedBackFrom() {
    return handedBackFrom;
  }

  /** Returns the arguments, with each control behind a watching proxy. */
  @Nullable Object[] watch(@Nullable Object[] arguments, Method method) {
    Class<?>[] declared = method.getParameterTypes();
    @Nullable Object[] watched = arguments.clone();
    for (int i = 0; i < watched.length; i++) {
      Object replacement =
          watched[i] instanceof Message<?> message ? watch(message) : watch(watched[i]);
      if (declared[i].isInstance(replacement)) {
        watched[i] = replacement;
      }
    }
    return watched;
  }

  private Object watch(Message<?> message) {
    for (Map.Entry<String, Object> header : message.getHeaders().entrySet()) {
      Object control = watch(header.getValue());
      if (control != header.getValue()) {
        return MessageBuilder.fromMessage(message).setHeader(header.getKey(), control).build();
      }
    }
    return message;
  }

  private @Nullable Object watch(@Nullable Object value) {
    if (value == null || INTERFACES.get(value.getClass()).length == 0) {
      return value;
    }
    return Proxy.newProxyInstance(
        value.getClass().getClassLoader(),
        INTERFACES.get(value.getClass()),
        (proxy, method, arguments) ->
            method.getName().equals("equals") && arguments[0] == proxy
                ? true
                : call(value, method, arguments));
  }

  private @Nullable Object call(Object control, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String name = method.getName();
    if (name.equals("acknowledge") && !mayAcknowledge) {
      return null;
    }
    int index = 0;
    if ((name.equals("nack") || name.equals("acknowledge"))
        && arguments != null
        && arguments[0] instanceof Integer given) {
      index = given;
      arguments[0] = toDelivered.applyAsInt(given);
    }
    try {
      Object result = method.invoke(control, arguments);
      if (HANDING_BACK.contains(name)) {
        handedBackFrom = index;
      }
      return result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
