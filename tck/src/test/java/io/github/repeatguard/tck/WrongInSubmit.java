package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Command;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import io.github.repeatguard.spi.StoreException;
import io.github.repeatguard.tck.ToyStore.Op;
import io.github.repeatguard.tck.Wrong.Breaks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Providers whose four methods are sound, and whose own {@code submit} is not. */
final class WrongInSubmit {
  private WrongInSubmit() {}

  @Breaks(value = Rule.SUBMIT, in = "the store is silent")
  static final class SendsOnTheCallersThread extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      super.submit(commands, Runnable::run);
    }
  }

  @Breaks(value = Rule.SUBMIT, in = "the store is silent")
  static final class TimesOutOneCommandAfterAnother extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      blocking.execute(() -> commands.forEach(command -> command.runOn(this)));
    }

    @Override
    int timeoutMillis() {
      return 5000;
    }
  }

  @Breaks(value = Rule.SUBMIT, in = "a long list")
  static final class DropsWhatDoesNotFitInABatch extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      super.submit(commands.subList(0, Math.min(256, commands.size())), blocking);
    }
  }

  @Breaks({Rule.BATCHES, Rule.ASYNC})
  static final class AnswersAnAcquireBeforeItIsSent extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      commands.stream()
          .filter(command -> command.kind() == Command.Kind.ACQUIRE)
          .forEach(command -> command.answerLive(command.entry()));
      super.submit(commands, blocking);
    }
  }

  @Breaks(value = Rule.SUBMIT, in = "every kind of command")
  static final class TakesEveryReplaceAsApplied extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      LockProvider hopeful =
          new Toy() {
            @Override
            Entry exchange(ToyStore.Request request) {
              Entry live = TakesEveryReplaceAsApplied.this.exchange(request);
              return request.op() == Op.REPLACE ? request.entry() : live;
            }
          };
      hopeful.submit(commands, blocking);
    }
  }

  @Breaks(value = Rule.SUBMIT, in = "one key many times in a list")
  static final class GivesOneKeysReplacesOneAnswer extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      Map<String, Boolean> applied = new ConcurrentHashMap<>();
      for (Command command : commands) {
        if (command.kind() == Command.Kind.REPLACE) {
          blocking.execute(
              () ->
                  command.answerApplied(
                      applied.computeIfAbsent(command.key(), key -> run(command))));
        } else {
          super.submit(List.of(command), blocking);
        }
      }
    }

    private boolean run(Command replace) {
      Duration ttl = Duration.ofMillis(replace.ttlMillis());
      return replace(replace.key(), replace.token(), replace.entry(), ttl);
    }
  }

  @Breaks(value = Rule.SUBMIT, in = "each command's own TTL")
  static final class GivesAListOneTtl extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      LockProvider alike =
          new Toy() {
            @Override
            long millis(Duration ttl) {
              return commands.get(0).ttlMillis();
            }

            @Override
            Entry exchange(ToyStore.Request request) {
              return GivesAListOneTtl.this.exchange(request);
            }
          };
      alike.submit(commands, blocking);
    }
  }

  @Breaks(value = Rule.ISOLATION, in = "one failing command")
  static final class GivesUpAListAtItsFirstFailure extends Toy {
    @Override
    public void submit(List<Command> commands, Executor blocking) {
      blocking.execute(
          () -> {
            for (Command command : commands) {
              command.runOn(this);
              if (Call.answerOf(command) instanceof StoreException failure) {
                commands.forEach(rest -> rest.fail(failure));
                return;
              }
            }
          });
    }
  }
}
