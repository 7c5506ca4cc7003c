package io.github.repeatguard.internal.key;

import io.github.repeatguard.internal.key.Content.Writer;
import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.chrono.ChronoLocalDate;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.namespace.QName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the JDK's value types by what they mean, and never by their fields, which change between
 * JDKs.
 */
@SuppressWarnings("JavaUtilDate") // users' requests hold them
final class ValueWriters {
  private static final int LONG_DIGITS = 18;
  private static final Pattern FRACTION_ZEROS = Pattern.compile("(\\.\\d*[1-9])0*|\\.0+");

  /** The first type that matches wins. */
  private static final Map<Class<?>, Writer> WRITERS = new LinkedHashMap<>();

  static {
    add(Enum.class, (to, value) -> text(to, 'e', value.name()));
    add(Boolean.class, (to, value) -> to.out.tag(value ? 't' : 'f'));
    add(AtomicBoolean.class, (to, value) -> to.write(value.get()));
    add(Character.class, (to, value) -> to.write(value.toString()));
    add(CharSequence.class, (to, value) -> to.write(value.toString()));
    for (var type : List.of(Byte.class, Short.class, AtomicInteger.class, AtomicLong.class)) {
      add(type, (to, value) -> to.integer(value.longValue()));
    }
    for (var type : List.of(Float.class, Double.class)) {
      add(type, (to, value) -> floating(to, value.doubleValue()));
    }
    add(BigInteger.class, ValueWriters::bigInteger);
    add(BigDecimal.class, ValueWriters::decimal);
    add(byte[].class, ValueWriters::bytes);
    add(ByteBuffer.class, (to, value) -> bytes(to, remaining(value)));
    add(Optional.class, (to, value) -> optional(to, value));
    add(OptionalInt.class, (to, value) -> to.write(value.stream().boxed().findAny()));
    add(OptionalLong.class, (to, value) -> to.write(value.stream().boxed().findAny()));
    add(OptionalDouble.class, (to, value) -> to.write(value.stream().boxed().findAny()));

    twoLongs(UUID.class, UUID::getMostSignificantBits, UUID::getLeastSignificantBits);
    twoLongs(Instant.class, Instant::getEpochSecond, Instant::getNano);
    twoLongs(Duration.class, Duration::toSeconds, Duration::toNanosPart);
    named(LocalDate.class, LocalDate::toEpochDay);
    named(LocalTime.class, LocalTime::toNanoOfDay);
    named(LocalDateTime.class, v -> List.of(v.toLocalDate(), v.toLocalTime()));
    named(OffsetTime.class, v -> List.of(v.toLocalTime(), v.getOffset()));
    named(OffsetDateTime.class, v -> List.of(v.toLocalDateTime(), v.getOffset()));
    named(ZonedDateTime.class, v -> List.of(v.toOffsetDateTime(), v.getZone()));
    named(Period.class, v -> List.of(v.getYears(), v.getMonths(), v.getDays()));
    named(Year.class, Year::getValue);
    named(YearMonth.class, v -> List.of(v.getYear(), v.getMonthValue()));
    named(MonthDay.class, v -> List.of(v.getMonthValue(), v.getDayOfMonth()));
    named(ChronoLocalDate.class, v -> List.of(v.getChronology().getId(), v.toEpochDay()));
    named(ZoneId.class, ZoneId::getId);
    named(Date.class, ValueWriters::instantOf);
    named(Calendar.class, v -> List.of(v.toInstant(), v.getTimeZone()));
    named(TimeZone.class, TimeZone::getID);
    named(Locale.class, Locale::toString);
    named(Currency.class, Currency::getCurrencyCode);
    named(Charset.class, Charset::name);
    named(URI.class, URI::toString);
    named(URL.class, URL::toExternalForm);
    named(Path.class, Path::toString);
    named(File.class, File::getPath);
    named(InetAddress.class, InetAddress::getAddress);
    named(
        InetSocketAddress.class,
        v -> List.of(v.isUnresolved() ? v.getHostString() : v.getAddress(), v.getPort()));
    named(Pattern.class, v -> List.of(v.pattern(), v.flags()));
    named(BitSet.class, BitSet::toByteArray);
    named(Class.class, v -> v.getName());
    named(
        XMLGregorianCalendar.class,
        v -> FRACTION_ZEROS.matcher(v.toXMLFormat()).replaceFirst("$1"));
    named(javax.xml.datatype.Duration.class, Object::toString);
    named(QName.class, QName::toString);
  }

  private ValueWriters() {}

  static @Nullable Writer of(Class<?> type) {
    for (Map.Entry<Class<?>, Writer> known : WRITERS.entrySet()) {
      if (known.getKey().isAssignableFrom(type)) {
        return known.getValue();
      }
    }
    return null;
  }

  private static <T> void add(Class<T> type, BiConsumer<Content, T> writer) {
    WRITERS.put(type, (to, value) -> writer.accept(to, type.cast(value)));
  }

  private static <T> void underName(Class<T> type, BiConsumer<Content, T> writer) {
    byte[] name = Encoding.encoded(type.getSimpleName());
    add(
        type,
        (to, value) -> {
          to.out.tag('v');
          to.out.raw(name);
          writer.accept(to, value);
        });
  }

  /** Writes what {@link #named} would for a list of the two, and boxes nothing. */
  private static <T> void twoLongs(
      Class<T> type, ToLongFunction<T> first, ToLongFunction<T> second) {
    underName(
        type,
        (to, value) -> {
          to.out.tag('l');
          to.integer(first.applyAsLong(value));
          to.integer(second.applyAsLong(value));
          to.out.tag('.');
        });
  }

  private static <T> void named(Class<T> type, Function<T, Object> meaning) {
    underName(
        type,
        (to, value) -> {
          Object meant = meaning.apply(value);
          if (meant instanceof List<?> parts) {
            // A date is no nesting to the user, so this list does not count as a level.
            to.out.tag('l');
            parts.forEach(to::write);
            to.out.tag('.');
          } else {
            to.write(meant);
          }
        });
  }

  private static void text(Content to, char tag, String text) {
    to.out.tag(tag);
    to.out.text(text);
  }

  private static void floating(Content to, double number) {
    to.out.tag('d');
    to.out.count(Long.reverseBytes(Double.doubleToLongBits(number)));
  }

  private static void bigInteger(Content to, BigInteger number) {
    if (number.bitLength() < Long.SIZE) {
      to.integer(number.longValue());
    } else {
      to.out.tag('I');
      to.out.bytes(number.toByteArray());
    }
  }

  // BigDecimal.stripTrailingZeros divides once for each zero, which is quadratic.
  private static void decimal(Content to, BigDecimal number) {
    String digits =
        number.precision() <= LONG_DIGITS
            ? Long.toString(number.scaleByPowerOfTen(number.scale()).longValue())
            : number.unscaledValue().toString();
    int end = digits.length();
    while (end > 0 && digits.charAt(end - 1) == '0') {
      end--;
    }
    text(to, 'n', digits.substring(0, end));
    to.out.signed(end == 0 ? 0 : (long) digits.length() - end - number.scale());
  }

  private static void bytes(Content to, byte[] bytes) {
    to.out.tag('b');
    to.out.bytes(bytes);
  }

  private static byte[] remaining(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  private static void optional(Content to, Optional<?> optional) {
    to.descend();
    to.out.tag('?');
    to.write(optional.orElse(null));
    to.ascend();
  }

  // A Timestamp has nanoseconds that getTime drops, and the other SQL dates refuse toInstant.
  private static Instant instantOf(Date date) {
    return date.getClass().getName().equals("java.sql.Timestamp")
        ? date.toInstant()
        : Instant.ofEpochMilli(date.getTime());
  }
}
