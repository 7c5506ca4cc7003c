package io.github.repeatguard.spring.listener;

import io.github.repeatguard.RepeatGuarded.OnRepeat;
import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.Entrance;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/** Tells listener methods by their annotations' names, since any broker's library may be absent. */
final class Listeners implements Entrance.Factory {
  private static final String KAFKA = "org.springframework.kafka.annotation.Kafka";
  private static final String RABBIT = "org.springframework.amqp.rabbit.annotation.Rabbit";
  private static final String JMS = "org.springframework.jms.annotation.Jms";

  /** For each key strategy, the listener annotations whose methods name it. */
  private final Map<Class<?>, Set<List<?>>> strategyUsers = new ConcurrentHashMap<>();

  @Override
  public @Nullable Entrance entranceOf(BeanMethod method) {
    List<MergedAnnotation<?>> kafka = listenersOn(method, KAFKA);
    List<MergedAnnotation<?>> rabbit = listenersOn(method, RABBIT);
    List<MergedAnnotation<?>> jms = listenersOn(method, JMS);
    if (!kafka.isEmpty()) {
      return entranceOf(method, kafka, new KafkaSource(method, kafka.get(0)));
    } else if (!rabbit.isEmpty()) {
      return entranceOf(method, rabbit, new RabbitSource(method, rabbit.get(0)));
    }
    return jms.isEmpty() ? null : entranceOf(method, jms, new JmsSource(method, jms));
  }

  private Entrance entranceOf(BeanMethod method, List<MergedAnnotation<?>> found, Source source) {
    Class<?> result = method.method().getReturnType();
    if (result.isPrimitive()
        && result != void.class
        && method.annotation().onRepeat() != OnRepeat.THROW) {
      throw new IllegalArgumentException(
          "a duplicate has no reply, and a " + result + " cannot be null; return its boxed type");
    }
    MessageParameters parameters = new MessageParameters(method, source);
    MessageKeys keys =
        new MessageKeys(method, source, parameters, isSubscriptionInKey(method, found));
    Waiting waiting = new Waiting(method, source);
    return parameters.isBatch()
        ? new BatchListener(method, source, parameters, keys, waiting)
        : new SingleListener(method, source, keys, waiting);
  }

  /** The annotation decides, or else the container factory. With no factory, a list is a batch. */
  static boolean deliversBatches(
      BeanMethod method,
      MergedAnnotation<?> listener,
      String defaultFactory,
      Predicate<Object> batches) {
    String batch = method.evaluate(listener.getString("batch"));
    if (!batch.isEmpty()) {
      return Boolean.parseBoolean(batch);
    }
    String named = method.evaluate(listener.getString("containerFactory"));
    String factory = named.isEmpty() ? defaultFactory : named;
    return !method.beans().containsBean(factory) || batches.test(method.beans().getBean(factory));
  }

  /**
   * A strategy makes the whole key, so that code elsewhere can make it too. But listeners that name
   * one strategy would then take each other's messages for duplicates.
   */
  private BooleanSupplier isSubscriptionInKey(
      BeanMethod method, List<MergedAnnotation<?>> listeners) {
    boolean own = method.annotation().perCaller();
    if (!own || method.annotation().keyStrategy().length == 0) {
      return () -> own;
    }
    Set<List<?>> users =
        strategyUsers.computeIfAbsent(
            method.annotation().keyStrategy()[0], strategy -> ConcurrentHashMap.newKeySet());
    listeners.forEach(
        each -> users.add(List.of(method.declaration().targetClass(), each.synthesize())));
    return () -> users.size() > 1;
  }

  private static List<MergedAnnotation<?>> listenersOn(BeanMethod method, String broker) {
    MergedAnnotations onMethod = method.annotations();
    MergedAnnotations holder =
        onMethod.isPresent(broker + "Handler") ? method.classAnnotations() : onMethod;
    return holder.stream(broker + "Listener").<MergedAnnotation<?>>map(each -> each).toList();
  }
}
