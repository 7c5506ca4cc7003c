/** Guards Kafka, JMS and RabbitMQ listeners. Applications do not use these types. */
@NullMarked
package io.github.repeatguard.spring.listener;

import org.jspecify.annotations.NullMarked;
