package io.github.repeatguard.spring.listener;

import static java.util.stream.Collectors.joining;

import io.github.repeatguard.spring.advice.BeanMethod;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;
import org.springframework.jms.support.JmsUtils;

/** The messages of a {@code @JmsListener}. Its container acknowledges when the method returns. */
final class JmsSource implements Source {
  private static final Duration PAUSE_BEFORE_REDELIVERY = Duration.ofMillis(100);

  private final ObjectProvider<JmsListenerEndpointRegistry> registries;
  private final List<String> destinations;
  private final String subscription;

  JmsSource(BeanMethod method, List<MergedAnnotation<?>> listeners) {
    this.registries = method.beans().getBeanProvider(JmsListenerEndpointRegistry.class);
    this.destinations =
        listeners.stream().map(each -> method.evaluate(each.getString("destination"))).toList();
    this.subscription =
        listeners.stream()
            .map(
                each ->
                    method.evaluate(each.getString("destination"))
                        + "/"
                        + method.evaluate(each.getString("subscription")))
            .sorted()
            .collect(joining(",", "jms:", ""));
  }

  @Override
  public boolean deliversBatches() {
    return false;
  }

  @Override
  public boolean hasIdentity(Class<?> type) {
    return Message.class.isAssignableFrom(type);
  }

  @Override
  public @Nullable Object identityOf(@Nullable Object message) {
    try {
      return message instanceof Message jms ? jms.getJMSMessageID() : null;
    } catch (JMSException e) {
      throw JmsUtils.convertJmsAccessException(e);
    }
  }

  @Override
  public String subscription() {
    return subscription;
  }

  /** JMS cannot dead-letter a message, and a broker may redeliver it at once and without limit. */
  @Override
  public RuntimeException reject(RuntimeException cause, @Nullable Object[] arguments) {
    LockSupport.parkNanos(PAUSE_BEFORE_REDELIVERY.toNanos());
    return cause;
  }

  /**
   * A message that goes back to a running container returns at once, and uses up its deliveries.
   */
  @Override
  public boolean isStopping() {
    List<MessageListenerContainer> containers =
        registries.stream()
            .flatMap(registry -> registry.getListenerContainers().stream())
            .filter(
                container ->
                    container instanceof AbstractMessageListenerContainer known
                        && destinations.contains(known.getDestinationName()))
            .toList();
    return !containers.isEmpty()
        && containers.stream().noneMatch(MessageListenerContainer::isRunning);
  }
}
