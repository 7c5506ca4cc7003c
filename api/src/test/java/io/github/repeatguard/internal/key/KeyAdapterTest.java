package io.github.repeatguard.internal.key;

import static io.github.repeatguard.internal.key.KeyAssertions.assertDifferentKeys;
import static io.github.repeatguard.internal.key.KeyAssertions.assertOneKey;
import static io.github.repeatguard.internal.key.KeyAssertions.assertRefused;
import static io.github.repeatguard.internal.key.KeyAssertions.keyOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.net.MediaType;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.Int32Value;
import com.google.protobuf.NullValue;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.UInt32Value;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.Value;
import io.github.repeatguard.Key;
import io.github.repeatguard.KeyStrategy;
import io.github.repeatguard.spi.KeyAdapter;
import jakarta.json.Json;
import jakarta.json.JsonReader;
import jakarta.json.JsonValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.xml.datatype.DatatypeFactory;
import kotlin.Lazy;
import kotlin.LazyKt;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Other libraries' types, and adapters that a user lists in a service file. */
public class KeyAdapterTest {
  private static final String AVRO_SCHEMA =
      """
      {"type": "record", "name": "Order", "fields": [
        {"name": "item", "type": "string"},
        {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}},
        {"name": "counts", "type": {"type": "array", "items": "int"}}]}
      """;

  /** The guard refuses this by its own rules, for the JDK class that it extends. */
  @SuppressWarnings("serial")
  static class Box extends AtomicReference<Object> {
    Box(Object content) {
      super(content);
    }
  }

  record Contested() {}

  record Profile(Lazy<String> name) {}

  record Email(String address) {}

  public static final class EmailAdapter implements KeyAdapter {
    @Override
    public boolean accepts(Class<?> type) {
      return type == Email.class;
    }

    @Override
    public Object contentOf(Object email) {
      return ((Email) email).address().toLowerCase(Locale.ROOT);
    }
  }

  public static class BoxAdapter implements KeyAdapter {
    @Override
    public boolean accepts(Class<?> type) {
      return type == Box.class || type == Contested.class;
    }

    @Override
    public Object contentOf(Object value) throws IOException {
      Object content = ((Box) value).get();
      if (content instanceof IOException failure) {
        throw failure;
      }
      return content;
    }
  }

  public static final class RivalAdapter extends BoxAdapter {
    @Override
    public boolean accepts(Class<?> type) {
      return type == Contested.class;
    }
  }

  private static JsonValue jakartaJson(String text) {
    try (JsonReader reader = Json.createReader(new StringReader(text))) {
      return reader.readValue();
    }
  }

  @Test
  void aJakartaJsonValueCountsByItsMembersAndNotByItsParsersBuffers() {
    JsonValue used = jakartaJson("{\"a\": [1, 2.5, true], \"b\": \"x\"}");
    assertThat(List.of(used.hashCode(), used.toString())).hasSize(2);
    assertOneKey(used, jakartaJson("{\"b\": \"x\", \"a\": [1, 2.50, true]}"));
    assertDifferentKeys(
        Stream.of("[1]", "[2]", "[1.5]", "[\"1\"]", "[true]", "[false]", "[null]", "[]", "{}")
            .map(KeyAdapterTest::jakartaJson)
            .toArray());
  }

  private static GenericRecord avro(int... bytes) throws IOException {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    Arrays.stream(bytes).forEach(encoded::write);
    return new GenericDatumReader<GenericRecord>(new Schema.Parser().parse(AVRO_SCHEMA))
        .read(null, DecoderFactory.get().binaryDecoder(encoded.toByteArray(), null));
  }

  private static Struct struct(String first, String second) {
    Value nothing = Value.newBuilder().setNullValue(NullValue.NULL_VALUE).build();
    return Struct.newBuilder().putFields(first, nothing).putFields(second, nothing).build();
  }

  @Test
  void aUsersAdapterAppliesAtEveryDepth() {
    assertOneKey(List.of(new Email("Ann@example.org")), List.of(new Email("ann@example.org")));
    assertOneKey(Map.of("a", List.of(new Box(new Box(5)))), Map.of("a", List.of(5)));
  }

  @Test
  void anAdapterThatFailsLoopsOrHasARivalGivesARefusalWithThePath() {
    IOException failure = new IOException("gone");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> keyOf(List.of(new Box(failure))))
        .withMessageContaining("parts[1][0]")
        .withCause(failure);
    Box loop = new Box(null);
    loop.set(loop);
    assertRefused(loop, "parts[1]", "100 deep");
    loop.set(List.of(loop));
    assertRefused(loop, "parts[1]");
    assertRefused(new Contested(), "parts[1]", "BoxAdapter", "RivalAdapter");
  }

  @Test
  void anAvroRecordCountsByItsSchemaAndValuesWhateverHasBeenCached() throws IOException {
    GenericRecord used = avro(2, 'a', 2, 2, 6, 0);
    assertThat(List.of(used.getSchema().hashCode(), used.hashCode(), used.toString())).hasSize(3);
    assertOneKey(used, avro(2, 'a', 2, 2, 6, 0));
    assertDifferentKeys(
        used, avro(2, 'b', 2, 2, 6, 0), avro(2, 'a', 0, 2, 6, 0), avro(2, 'a', 2, 0));
  }

  @Test
  void aJacksonTreeOfEitherGenerationCountsAsItsMapsAndLists() throws IOException {
    String json = "{\"a\": 1, \"b\": [2.50, \"x\", true, null]}";
    assertOneKey(
        new ObjectMapper().readTree(json),
        new JsonMapper().readTree(json),
        Map.of("b", Arrays.asList(new BigDecimal("2.5"), "x", true, null), "a", 1));
    var built = new ObjectMapper().createArrayNode().add(new byte[] {1}).add(0.1f).addPOJO(7);
    assertOneKey(built.add(Double.NaN), List.of("AQ==", new BigDecimal("0.1"), 7, "NaN"));
    assertThat(KeyStrategy.content("tree", "b").keyOf(new JsonMapper().readTree(json)))
        .isEqualTo(Key.of("tree", Map.of("a", 1)));
  }

  @Test
  void aProtobufMessageCountsByItsTypeAndFieldsWithMapsInAnyOrder() {
    Struct used = struct("a", "b");
    assertThat(used.toByteArray()).isNotEqualTo(struct("b", "a").toByteArray());
    assertOneKey(used, struct("b", "a"), used.toBuilder());
    var unknown = UnknownFieldSet.Field.newBuilder().addVarint(1).build();
    assertDifferentKeys(
        used,
        struct("a", "c"),
        used.toBuilder()
            .setUnknownFields(UnknownFieldSet.newBuilder().addField(9, unknown).build()),
        Int32Value.of(1),
        UInt32Value.of(1),
        StringValue.of("x"),
        BytesValue.of(ByteString.copyFromUtf8("x")),
        BytesValue.of(ByteString.copyFromUtf8("y")));
  }

  @Test
  void aMultimapCountsAsAMapOfListsOrSets() {
    assertOneKey(
        ImmutableListMultimap.of("a", 1, "a", 2, "b", 3),
        ArrayListMultimap.create(ImmutableListMultimap.of("b", 3, "a", 1, "a", 2)),
        Map.of("a", List.of(1, 2), "b", List.of(3)));
    assertOneKey(ImmutableSetMultimap.of("a", 1, "a", 2), ImmutableSetMultimap.of("a", 2, "a", 1));
    assertDifferentKeys(
        ImmutableListMultimap.of("a", 1, "a", 2), ImmutableListMultimap.of("a", 2, "a", 1));
  }

  @Test
  void guavasMediaTypeCountsWithoutItsCaches() {
    MediaType used = MediaType.parse("text/plain; a=1; charset=utf-8");
    assertThat(used.toString() + used.charset()).contains("UTF-8");
    assertOneKey(used, MediaType.parse("text/plain; charset=UTF-8; a=1"));
    assertDifferentKeys(used, MediaType.parse("text/plain; a=2; charset=utf-8"));
  }

  @Test
  void aKotlinLazyCountsByItsValueWhetherOrNotItWasAskedFor() {
    Profile used = new Profile(LazyKt.lazy(() -> "ann"));
    assertThat(used.name().getValue()).isEqualTo("ann");
    assertOneKey(used, new Profile(LazyKt.lazy(() -> "ann")));
    assertDifferentKeys(used, new Profile(LazyKt.lazy(() -> "bob")));
  }

  @Test
  void xmlDatesCountByWhatTheySay() {
    DatatypeFactory xml = DatatypeFactory.newDefaultInstance();
    String time = "2027-01-02T03:04:10";
    assertOneKey(
        xml.newXMLGregorianCalendar(time + "Z"), xml.newXMLGregorianCalendar(time + ".000+00:00"));
    assertOneKey(
        xml.newXMLGregorianCalendar(time + ".05"), xml.newXMLGregorianCalendar(time + ".0500"));
    assertDifferentKeys(
        xml.newXMLGregorianCalendar(time),
        xml.newXMLGregorianCalendar(time + "Z"),
        xml.newXMLGregorianCalendar(time + ".05"),
        xml.newXMLGregorianCalendar(time + ".5"),
        xml.newDuration("P1D"),
        xml.newDuration("P1M"));
  }
}
