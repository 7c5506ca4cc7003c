package io.github.repeatguard.spring.listener;

import io.github.repeatguard.spring.advice.Entrance;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.messaging.Message;

/** Recognizes the listeners of each broker whose library is on the class path. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Message.class)
public class ListenerConfiguration {
  ListenerConfiguration() {}

  @Bean
  Entrance.Factory repeatGuardListeners() {
    return new Listeners();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(KafkaEvent.class)
  static class Kafka {
    @Bean
    @Lazy(false)
    KafkaSource.Containers repeatGuardKafkaContainers() {
      return new KafkaSource.Containers();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RabbitListenerEndpointRegistry.class)
  static class Rabbit {
    @Bean
    RabbitSource.Containers repeatGuardRabbitContainers(
        ObjectProvider<RabbitListenerEndpointRegistry> registries) {
      return new RabbitSource.Containers(registries);
    }
  }
}
