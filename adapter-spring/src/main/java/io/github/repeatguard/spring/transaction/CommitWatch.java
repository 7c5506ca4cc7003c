package io.github.repeatguard.spring.transaction;

import io.github.repeatguard.Transactions.End;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A claim that must hear of the R2DBC transactions which its work begins. It travels in Reactor's
 * context.
 *
 * @param counts says whether a transaction that begins now is one of those
 * @param announce tells the store of a coming commit, and gives who must hear how that ends
 */
public record CommitWatch(
    BooleanSupplier counts, Supplier<CompletionStage<Consumer<End>>> announce) {

  /** Returns the context for the claim's work. */
  public Context addTo(Context context) {
    return context.put(
        CommitWatch.class, Stream.concat(in(context).stream(), Stream.of(this)).toList());
  }

  static List<CommitWatch> in(ContextView context) {
    return context.<List<CommitWatch>>getOrEmpty(CommitWatch.class).orElse(List.of());
  }
}
