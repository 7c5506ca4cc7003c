package io.github.repeatguard.spring.listener;

import com.rabbitmq.client.Channel;
import io.github.repeatguard.spring.advice.BeanMethod;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpIOException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.annotation.MergedAnnotation;

/** The messages of a {@code @RabbitListener}. */
final class RabbitSource implements Source {
  /** The message that a consumer thread received last. */
  private record Delivery(AbstractMessageListenerContainer container, String queue, long tag) {}

  private static final ThreadLocal<Delivery> DELIVERY = new ThreadLocal<>();

  /** Before the containers start, asks each of them to note its deliveries. */
  static final class Containers implements SmartLifecycle {
    private final ObjectProvider<RabbitListenerEndpointRegistry> registries;
    private volatile boolean started;

    Containers(ObjectProvider<RabbitListenerEndpointRegistry> registries) {
      this.registries = registries;
    }

    @Override
    public void start() {
      started = true;
      for (RabbitListenerEndpointRegistry registry : registries) {
        // Their common interface is in another package under Boot 4.
        for (Object each : registry.getListenerContainers()) {
          if (each instanceof AbstractMessageListenerContainer container) {
            container.addAfterReceivePostProcessors(message -> note(container, message));
          }
        }
      }
    }

    @Override
    public void stop() {
      // It stays started, so that a restart of the context adds nothing twice.
    }

    @Override
    public boolean isRunning() {
      return started;
    }

    @Override
    public int getPhase() {
      return Integer.MIN_VALUE;
    }

    private static Message note(AbstractMessageListenerContainer container, Message message) {
      MessageProperties properties = message.getMessageProperties();
      String queue = Objects.toString(properties.getConsumerQueue(), "");
      DELIVERY.set(new Delivery(container, queue, properties.getDeliveryTag()));
      return message;
    }
  }

  private final boolean batches;

  RabbitSource(BeanMethod method, MergedAnnotation<?> listener) {
    this.batches =
        Listeners.deliversBatches(
            method,
            listener,
            "rabbitListenerContainerFactory",
            factory ->
                factory instanceof AbstractRabbitListenerContainerFactory<?>
                    // The setting has no getter.
                    && Boolean.TRUE.equals(
                        new DirectFieldAccessor(factory).getPropertyValue("batchListener")));
  }

  @Override
  public boolean deliversBatches() {
    return batches;
  }

  /** A redelivery gets a new tag, and a message id is up to the sender. */
  @Override
  public boolean hasIdentity(Class<?> type) {
    return false;
  }

  @Override
  public @Nullable Object identityOf(@Nullable Object message) {
    return null;
  }

  @Override
  public String subscription() {
    Delivery delivery = DELIVERY.get();
    return "rabbit:" + (delivery == null ? "" : delivery.queue());
  }

  @Override
  public boolean isStopping() {
    Delivery delivery = DELIVERY.get();
    return delivery != null && !delivery.container().isActive();
  }

  @Override
  public void acknowledge(@Nullable Object[] arguments) {
    if (!batches) {
      settle(arguments, lastTag(), true);
    }
  }

  @Override
  public void acknowledgePart(@Nullable Object[] arguments, List<@Nullable Object> duplicates) {
    settle(arguments, tagsOf(duplicates), true);
  }

  @Override
  public RuntimeException giveBack(String reason) {
    return new ImmediateRequeueAmqpException(reason);
  }

  @Override
  public RuntimeException reject(RuntimeException cause, @Nullable Object[] arguments) {
    settle(arguments, lastTag(), false);
    return new AmqpRejectAndDontRequeueException(cause);
  }

  @Override
  public RuntimeException rejectPart(
      RuntimeException cause,
      @Nullable Object[] arguments,
      List<@Nullable Object> refused,
      int index) {
    settle(arguments, tagsOf(refused), false);
    return new AmqpRejectAndDontRequeueException(cause);
  }

  /** In any mode but the manual one the container does this, and a second time is an error. */
  private static void settle(@Nullable Object[] arguments, List<Long> tags, boolean accept) {
    Delivery delivery = DELIVERY.get();
    Channel channel = Controls.find(Channel.class, arguments);
    if (channel == null
        || delivery == null
        || !delivery.container().getAcknowledgeMode().isManual()) {
      return;
    }
    try {
      for (long tag : tags) {
        if (accept) {
          channel.basicAck(tag, false);
        } else {
          channel.basicReject(tag, false);
        }
      }
    } catch (IOException e) {
      throw new AmqpIOException(e);
    }
  }

  private static List<Long> lastTag() {
    Delivery delivery = DELIVERY.get();
    return delivery == null ? List.of() : List.of(delivery.tag());
  }

  private static List<Long> tagsOf(List<@Nullable Object> messages) {
    return messages.stream().map(RabbitSource::tagOf).filter(Objects::nonNull).distinct().toList();
  }

  private static @Nullable Long tagOf(@Nullable Object message) {
    if (message instanceof Message raw) {
      return raw.getMessageProperties().getDeliveryTag();
    }
    return message instanceof org.springframework.messaging.Message<?> converted
        ? converted.getHeaders().get(AmqpHeaders.DELIVERY_TAG, Long.class)
        : null;
  }
}
