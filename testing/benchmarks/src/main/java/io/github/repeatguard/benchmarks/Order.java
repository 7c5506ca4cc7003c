package io.github.repeatguard.benchmarks;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A typical request body. With many lines it is also the large object graph. */
record Order(
    UUID id, String customer, Instant placed, Address shipTo, List<Line> lines, String coupon) {
  record Address(String name, String street, String city, String postcode, String country) {}

  record Line(String sku, String title, int quantity, BigDecimal price) {}

  static Order typical() {
    return withLines(3);
  }

  static Order withLines(int count) {
    return new Order(
        new UUID(0x1234_5678_9abc_4defL, 0x8123_4567_89ab_cdefL),
        "customer-48213",
        Instant.parse("2026-03-14T09:26:53Z"),
        new Address("Example Shop Ltd", "12 Harbour Street", "Wellington", "6011", "NZ"),
        IntStream.range(0, count).mapToObj(Order::line).toList(),
        "SPRING10");
  }

  /** Each line is 100 bytes of JSON. */
  private static Line line(int i) {
    return new Line(
        "SKU-" + (1_000_000 + i),
        "Stoneware mug, 350 ml, glaze no. " + (1_000_000 + i),
        1 + i % 5,
        BigDecimal.valueOf(1099 + i % 8000, 2));
  }
}
