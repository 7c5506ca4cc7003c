package io.github.repeatguard.examples;

import io.github.repeatguard.Key;
import io.github.repeatguard.RepeatGuard;
import java.util.function.Consumer;

/** A message consumer. */
record Shipping(RepeatGuard guard, Consumer<String> warehouse) {
  interface Message {
    String id();

    String order();

    void ack();

    void redeliverLater();
  }

  void onMessage(Message message) {
    Key key = Key.id("ship-order", message.id());
    if (guard.tryRun(key, () -> warehouse.accept(message.order())).isDone()) {
      message.ack();
    } else {
      message.redeliverLater(); // another node is at it, and may still fail
    }
  }
}
