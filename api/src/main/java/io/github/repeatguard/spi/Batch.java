package io.github.repeatguard.spi;

import io.github.repeatguard.spi.Command.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Commands that can be sent together. One thread fills it, and then nobody changes it. */
final class Batch {
  /** Above the largest value, and well below the 1,000,000 bytes of a ZooKeeper request. */
  private static final int MAX_BYTES = 576 * 1024;

  private final Map<String, Command> byKey = new HashMap<>();
  private final List<Command> commands = new ArrayList<>();
  private int bytes;

  /**
   * Adds the commands that have no answer yet, and returns those that must wait for a later batch.
   */
  List<Command> fill(List<Command> offered) {
    List<Command> rest = new ArrayList<>();
    for (Command command : offered) {
      if (!command.isAnswered() && !add(command)) {
        rest.add(command);
      }
    }
    return rest;
  }

  private boolean add(Command command) {
    Command first = byKey.get(command.key());
    if (first != null) {
      // All were called before any is sent, so the store could have run them back to back, and
      // each would have met the entry that the first one left or found.
      boolean sharesAnswer =
          first.kind() == command.kind()
              && (first.kind() == Kind.ACQUIRE || first.kind() == Kind.READ);
      if (sharesAnswer) {
        command.duplicate = first.duplicate;
        first.duplicate = command;
      }
      return sharesAnswer;
    }
    if (bytes > 0 && bytes + command.valueBytes() > MAX_BYTES) {
      return false;
    }
    bytes += command.valueBytes();
    byKey.put(command.key(), command);
    return commands.add(command);
  }

  List<Command> commands() {
    return commands;
  }
}
