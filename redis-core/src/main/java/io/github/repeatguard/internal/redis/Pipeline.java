package io.github.repeatguard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Command.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests of one round trip to one server, and which reply belongs to which call. */
final class Pipeline {

  private static final Request ASKING = Request.of(Request.Verb.ASKING);

  private final List<Request> requests = new ArrayList<>();

  /** For each request, the calls that it carries. */
  private final List<List<Call>> carried = new ArrayList<>();

  Pipeline(List<Call> calls, boolean acquireBySet, boolean oneKeyPerScript) {
    List<Call> together = new ArrayList<>();
    for (Call call : calls) {
      Command command = call.command;
      if (call.asking) {
        add(ASKING, List.of());
      }
      if (command.kind() == Kind.READ || call.denial != null) {
        add(Encoding.get(call), List.of(call));
      } else if (command.kind() == Kind.ACQUIRE && acquireBySet && !call.needsScript) {
        add(Encoding.set(command), List.of(call));
      } else if (oneKeyPerScript || call.needsOwnScript) {
        addScript(List.of(call));
      } else {
        together.add(call);
      }
    }
    if (!together.isEmpty()) {
      addScript(together);
    }
  }

  /** Adds requests behind those of the calls, and returns the position of the first. */
  int append(List<Request> more) {
    requests.addAll(more);
    return requests.size() - more.size();
  }

  List<Request> requests() {
    return requests;
  }

  void deliver(List<@Nullable Object> replies, Answers answers) {
    for (int i = 0; i < carried.size(); i++) {
      List<Call> calls = carried.get(i);
      Object reply = replies.get(i);
      for (int j = 0; j < calls.size(); j++) {
        answers.receive(calls.get(j), reply instanceof List<?> items ? item(items, j) : reply);
      }
    }
  }

  private static @Nullable Object item(List<?> scriptReply, int index) {
    Object item = scriptReply.get(index);
    return item instanceof List<?> error
        ? new Wire.ErrorReply(new String((byte[]) error.get(0), UTF_8))
        : item;
  }

  private void addScript(List<Call> calls) {
    boolean withSource = false;
    for (Call call : calls) {
      withSource |= call.needsScriptSource;
      call.needsScript = true;
      call.sharedScript = calls.size() > 1;
    }
    add(Encoding.script(calls, withSource), calls);
  }

  private void add(Request request, List<Call> calls) {
    requests.add(request);
    carried.add(calls);
  }
}
