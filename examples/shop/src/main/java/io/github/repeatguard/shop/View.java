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
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private View() {}

  static void checkout(
      HttpServletResponse response, int order, boolean guarded, String action, String token)
      throws IOException {
    String form = fill("checkout.html", Map.of("order", order, "action", action, "token", token));
    page(response, guarded, "Checkout", form);
  }

  static void result(HttpServletResponse response, boolean guarded, String heading, String detail)
      throws IOException {
    Map<String, ?> values = Map.of("heading", heading, "detail", detail, "guard", onOrOff(guarded));
    page(response, guarded, heading, fill("result.html", values));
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

  private static String onOrOff(boolean guarded) {
    return guarded ? "on" : "off";
  }

  private static void send(HttpServletResponse response, String type, String text)
      throws IOException {
    // With no-store, Back would fetch a new order in place of the form that was paid.
    response.setHeader("Cache-Control", "private, no-cache");
    response.setContentType(type + ";charset=UTF-8");
    response.getWriter().print(text);
  }

  private static String fill(String template, Map<String, ?> values) throws IOException {
    return SLOT.matcher(read(template))
        .replaceAll(slot -> Matcher.quoteReplacement(String.valueOf(values.get(slot.group(1)))));
  }

  private static String read(String name) throws IOException {
    try (InputStream in = requireNonNull(View.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
