package io.github.repeatguard.hazelcast;

import com.hazelcast.config.IndexType;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import com.hazelcast.query.Predicates;
import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.Step.Stored;
import io.github.repeatguard.spi.UnreadableEntryException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The map's values, which clients of every version share. They are Compact records, so members can
 * index them without any class. A record's bytes serve as its version.
 */
final class Records {
  private static final String EXPIRES_AT = "expiresAt";
  private static final String TOKEN = "token";
  private static final String VALUE = "value";

  /** Builders made from this one share its schema, which is costly to work out. */
  private static final GenericRecord TEMPLATE =
      fill(GenericRecordBuilder.compact("repeatguard.Entry1"), new Entry("", new byte[0]), 0);

  private final SerializationService serialization;

  Records(SerializationService serialization) {
    this.serialization = serialization;
  }

  /** Blocks until the members know the schema, after which {@link #encode} never does. */
  void publishSchema() {
    serialization.toData(TEMPLATE);
  }

  /** Does nothing if the map has the index already. */
  static void index(IMap<String, Object> map) {
    map.addIndex(IndexType.SORTED, EXPIRES_AT);
  }

  /** The members find the records in the index, and test each again as they remove it. */
  static void removeExpired(IMap<String, Object> map, long now) {
    map.removeAll(Predicates.lessEqual(EXPIRES_AT, now));
  }

  Data key(String key) {
    return serialization.toData(key);
  }

  Data encode(Entry entry, long expiresAt) {
    return serialization.toData(fill(TEMPLATE.newBuilder(), entry, expiresAt));
  }

  @Nullable Stored<Data> decode(@Nullable Data data) {
    if (data == null) {
      return null;
    }
    try {
      if (data.isCompact()
          && serialization.toObject(data) instanceof GenericRecord record
          && record.getFieldNames().equals(TEMPLATE.getFieldNames())) {
        Entry entry =
            new Entry(
                Objects.requireNonNull(record.getString(TOKEN)),
                Objects.requireNonNull(record.getArrayOfInt8(VALUE)));
        return new Stored<>(entry, record.getInt64(EXPIRES_AT), data);
      }
    } catch (RuntimeException e) {
      throw unreadable(" (" + e + ")");
    }
    throw unreadable("");
  }

  private static UnreadableEntryException unreadable(String detail) {
    return new UnreadableEntryException(
        "the key holds no entry that this version can read"
            + detail
            + ". Give RepeatGuard a map of its own.");
  }

  private static GenericRecord fill(GenericRecordBuilder builder, Entry entry, long expiresAt) {
    return builder
        .setInt64(EXPIRES_AT, expiresAt)
        .setString(TOKEN, entry.token())
        .setArrayOfInt8(VALUE, entry.value())
        .build();
  }
}
