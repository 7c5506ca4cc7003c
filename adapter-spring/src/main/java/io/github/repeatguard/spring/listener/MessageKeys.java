package io.github.repeatguard.spring.listener;

import io.github.repeatguard.Key;
import io.github.repeatguard.internal.method.MethodKeys;
import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.IdExpression;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the key of one message from a listener's arguments. */
final class MessageKeys {
  private final Source source;
  private final BooleanSupplier perSubscription;
  private final Function<@Nullable Object[], Key> rule;

  MessageKeys(
      BeanMethod method,
      Source source,
      MessageParameters parameters,
      BooleanSupplier perSubscription) {
    this.source = source;
    this.perSubscription = perSubscription;
    int batch = parameters.batchIndex();
    MethodKeys keys =
        parameters.isBatch()
            ? new MethodKeys(
                method.declaration(), method, batch, parameters.typeOf(batch).toClass())
            : new MethodKeys(method.declaration(), method);
    IdExpression id = method.id(parameters.variables());
    int identified =
        IntStream.range(0, method.method().getParameterCount())
            .filter(i -> source.hasIdentity(parameters.typeOf(i).toClass()))
            .findFirst()
            .orElse(-1);
    if (id != null) {
      // No fingerprint: a sender that repeats itself may stamp each copy with a new time.
      this.rule = arguments -> keys.byId(id.valueFor(arguments));
    } else if (identified >= 0 && !keys.hasStrategy()) {
      this.rule = arguments -> keys.byId(source.identityOf(arguments[identified]));
    } else if (method.hasOwnRule()) {
      this.rule = keys::keyOf;
    } else {
      throw new IllegalArgumentException(
          String.format(
              "nothing says which messages are the same. Write @RepeatGuarded(id = \"#%s.id\"),"
                  + " give it a keyStrategy, or set window = \"1h\" to skip equal content for that"
                  + " long",
              parameters.variables().keySet().stream().findFirst().orElse("message")));
    }
  }

  Key keyOf(@Nullable Object[] arguments) {
    Key key = rule.apply(arguments);
    return perSubscription.getAsBoolean() ? key.scopedBy(source.subscription()) : key;
  }
}
