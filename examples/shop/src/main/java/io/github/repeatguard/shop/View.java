package io.github.repeatguard.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills the templates. Only numbers and the shop's own words go in, so nothing needs escaping. */
final class View {
  private static final int PRICE = 42;
  private static final int SHOWN_LINES = 12;
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(\\w+)}}");

  private View() {}

  static void checkout(HttpServletResponse response, Ledger.Order order, String action)
      throws IOException {
    Map<String, ?> values =
        Map.of("order", order.number(), "action", action, "token", order.token());
    page(response, order.guarded(), "Order " + order.number(), fill("checkout.html", values));
  }

  /** A repeat gets this very page, so it must not read like news of a charge. */
  static void receipt(HttpServletResponse response, boolean guarded, int order, String server)
      throws IOException {
    String detail = "Server " + server + " took the payment and wrote this receipt.";
    result(response, guarded, order, "Order " + order + " is paid", detail, "Paid");
  }

  static void expired(HttpServletResponse response, boolean guarded) throws IOException {
    String detail = "The page is too old, or the shop has restarted since.";
    result(response, guarded, 0, "This order has expired", detail, "Not charged");
  }

  static void refused(HttpServletResponse response, int order) throws IOException {
    String detail = "See in the list whether an earlier try has paid the order.";
    result(response, true, order, "This try was stopped", detail, "Not charged");
  }

  /** Says in a sentence what an order's requests came to, or nothing before the first charge. */
  static void verdict(HttpServletResponse response, int order, List<Ledger.Line> all)
      throws IOException {
    List<Ledger.Line> lines = all.stream().filter(line -> line.order() == order).toList();
    long charges = lines.stream().filter(line -> line.result() == Ledger.Result.CHARGED).count();
    String note = "";
    if (charges > 1) {
      note = "<p class='note bad'>You were charged " + times(charges) + " for this order.</p>";
    } else if (charges == 1 && lines.size() > 1) {
      note =
          "<p class='note good'>You sent this payment "
              + times(lines.size())
              + ", and were charged only once.</p>";
    } else if (charges == 1) {
      note = "<p class='note'>You were charged once for this order.</p>";
    }
    send(response, "text/html", note);
  }

  static void statement(HttpServletResponse response, List<Ledger.Line> lines) throws IOException {
    Set<Integer> paid = new HashSet<>();
    List<String> rows = new ArrayList<>();
    int charges = 0;
    for (Ledger.Line line : lines) {
      boolean charged = line.result() == Ledger.Result.CHARGED;
      charges += charged ? 1 : 0;
      rows.add(row(line, !charged ? "stopped" : paid.add(line.order()) ? "once" : "twice"));
    }
    int overpaid = PRICE * (charges - paid.size());
    Map<String, ?> values =
        Map.ofEntries(
            Map.entry("requests", lines.size()),
            Map.entry("charges", charges),
            Map.entry("overpaid", overpaid),
            Map.entry("tone", overpaid > 0 ? "bad" : "good"),
            Map.entry(
                "rows",
                String.join(
                    "", rows.subList(Math.max(0, rows.size() - SHOWN_LINES), rows.size()))));
    send(response, "text/html", fill("statement.html", values));
  }

  static void file(HttpServletResponse response, String name, String type) throws IOException {
    send(response, type, read(name));
  }

  private static void result(
      HttpServletResponse response,
      boolean guarded,
      int order,
      String heading,
      String detail,
      String stamp)
      throws IOException {
    Map<String, ?> values =
        Map.of(
            "heading",
            heading,
            "detail",
            detail,
            "stamp",
            stamp,
            "order",
            order,
            "guard",
            onOrOff(guarded));
    page(response, guarded, heading, fill("result.html", values));
  }

  private static String row(Ledger.Line line, String kind) throws IOException {
    String text =
        switch (line.result()) {
          case CHARGED -> kind.equals("twice") ? "Charged again" : "Charged";
          case REPLAYED -> "Repeat: got the first receipt";
          case REFUSED -> "Refused";
        };
    return fill(
        "row.html",
        Map.ofEntries(
            Map.entry("kind", kind),
            Map.entry("order", line.order()),
            Map.entry("guard", onOrOff(line.guarded())),
            Map.entry("server", line.server()),
            Map.entry("text", text),
            Map.entry("amount", kind.equals("stopped") ? "&ndash;" : "$" + PRICE + ".00")));
  }

  private static void page(
      HttpServletResponse response, boolean guarded, String title, String content)
      throws IOException {
    Map<String, ?> values = Map.of("title", title, "guard", onOrOff(guarded), "content", content);
    send(response, "text/html", fill("page.html", values));
  }

  private static String times(long count) {
    return count == 2 ? "twice" : count + " times";
  }

  private static String onOrOff(boolean guarded) {
    return guarded ? "on" : "off";
  }

  private static void send(HttpServletResponse response, String type, String text)
      throws IOException {
    // With no-store, Back to a receipt would ask to send its form again.
    response.setHeader("Cache-Control", "private, no-cache");
    response.setContentType(type + ";charset=UTF-8");
    response.getWriter().print(text);
  }

  private static String fill(String template, Map<String, ?> values) throws IOException {
    return PLACEHOLDER
        .matcher(read(template))
        .replaceAll(name -> Matcher.quoteReplacement(String.valueOf(values.get(name.group(1)))));
  }

  private static String read(String name) throws IOException {
    try (InputStream in = requireNonNull(View.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
