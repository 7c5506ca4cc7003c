package io.github.repeatguard.spring.listener;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.spring.advice.BeanMethod;
import io.github.repeatguard.spring.advice.IdExpression.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

/**
 * Which of a listener's parameters hold its messages. A batch is a list of them, with lists of
 * their headers beside it, and can be cut down to one message or some.
 */
final class MessageParameters {
  private static final String RECORDS = "org.apache.kafka.clients.consumer.ConsumerRecords";

  private final BeanMethod method;
  private final MethodParameter[] parameters;

  /** The index of the parameter that holds the batch, or -1 for a single message. */
  private final int batch;

  /** The parameters that hold one header of every message in the batch. */
  private final BitSet headerLists = new BitSet();

  MessageParameters(BeanMethod method, Source source) {
    this.method = method;
    this.parameters = new AnnotatedMethod(method.method()).getMethodParameters();
    this.batch =
        source.deliversBatches()
            ? IntStream.range(0, parameters.length).filter(this::holdsBatch).findFirst().orElse(-1)
            : -1;
    for (int i = 0; i < parameters.length; i++) {
      headerLists.set(i, batch >= 0 && holdsHeaderList(i));
    }
  }

  boolean isBatch() {
    return batch >= 0;
  }

  int batchIndex() {
    return batch;
  }

  /** Returns a parameter's type in the arguments {@linkplain #ofMessage of one message}. */
  ResolvableType typeOf(int index) {
    ResolvableType declared = method.parameterType(index);
    return index == batch || headerLists.get(index)
        ? declared.as(Iterable.class).getGeneric(0)
        : declared;
  }

  /** Returns what an {@code id} may name. In a batch that is {@code #item}, and not the list. */
  Map<String, Variable> variables() {
    Map<String, Variable> variables = new LinkedHashMap<>();
    if (isBatch()) {
      variables.put("item", new Variable(batch, typeOf(batch)));
    }
    method
        .variables()
        .forEach(
            (name, variable) -> {
              if (variable.index() != batch) {
                variables.putIfAbsent(
                    name, new Variable(variable.index(), typeOf(variable.index())));
              }
            });
    return variables;
  }

  List<@Nullable Object> messagesIn(@Nullable Object[] arguments) {
    List<@Nullable Object> messages = new ArrayList<>();
    ((Iterable<?>) requireNonNull(arguments[batch])).forEach(messages::add);
    return messages;
  }

  /** Returns the arguments with each list replaced by its element for one message. */
  @Nullable Object[] ofMessage(
      @Nullable Object[] arguments, List<@Nullable Object> messages, int index) {
    @Nullable Object[] one = cutHeaders(arguments, messages.size(), list -> list.get(index));
    one[batch] = messages.get(index);
    return one;
  }

  /** Returns the arguments of a batch that has only the messages at these positions. */
  @Nullable Object[] only(
      @Nullable Object[] arguments, List<@Nullable Object> messages, List<Integer> kept) {
    if (kept.size() == messages.size()) {
      return arguments;
    }
    @Nullable Object[] some = cutHeaders(arguments, messages.size(), list -> select(list, kept));
    List<@Nullable Object> selected = select(messages, kept);
    some[batch] = arguments[batch] instanceof Collection<?> ? selected : Records.of(selected);
    return some;
  }

  static List<@Nullable Object> select(List<?> all, List<Integer> positions) {
    List<@Nullable Object> selected = new ArrayList<>(positions.size());
    positions.forEach(position -> selected.add(all.get(position)));
    return selected;
  }

  private @Nullable Object[] cutHeaders(
      @Nullable Object[] arguments, int size, Function<List<?>, @Nullable Object> cut) {
    Function<@Nullable Object, @Nullable Object> parallel =
        value -> value instanceof List<?> list && list.size() == size ? cut.apply(list) : value;
    @Nullable Object[] result = arguments.clone();
    for (int i = 0; i < result.length; i++) {
      if (headerLists.get(i)) {
        result[i] = parallel.apply(result[i]);
      } else if (result[i] instanceof Map<?, ?> headers
          && (headers instanceof MessageHeaders
              || parameters[i].hasParameterAnnotation(Headers.class))) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        headers.forEach((name, value) -> copy.put(String.valueOf(name), parallel.apply(value)));
        result[i] = new MessageHeaders(copy);
      }
    }
    return result;
  }

  private boolean holdsHeaderList(int index) {
    return isList(method.parameterType(index).toClass())
        && parameters[index].hasParameterAnnotation(Header.class);
  }

  private static boolean isList(Class<?> type) {
    return type == List.class || type == Collection.class;
  }

  private boolean holdsBatch(int index) {
    ResolvableType declared = method.parameterType(index);
    Class<?> type = declared.toClass();
    if (parameters[index].hasParameterAnnotation(Header.class)) {
      return false;
    } else if (isList(type) || type.getName().equals(RECORDS)) {
      return true;
    } else if (Collection.class.isAssignableFrom(
        type == Message.class ? declared.getGeneric(0).toClass() : type)) {
      throw new IllegalArgumentException(
          "duplicates cannot be taken out of a "
              + type.getSimpleName()
              + "; take the batch as a List");
    }
    return false;
  }

  /** A class of its own, so that Kafka's classes are loaded only for Kafka's batches. */
  private static final class Records {
    @SuppressWarnings("unchecked") // nothing reads the keys and values
    static Object of(List<@Nullable Object> records) {
      Map<TopicPartition, List<ConsumerRecord<Object, Object>>> grouped = new LinkedHashMap<>();
      for (Object each : records) {
        ConsumerRecord<Object, Object> record =
            (ConsumerRecord<Object, Object>) requireNonNull(each);
        grouped
            .computeIfAbsent(
                new TopicPartition(record.topic(), record.partition()),
                partition -> new ArrayList<>())
            .add(record);
      }
      return new ConsumerRecords<>(grouped);
    }
  }
}
