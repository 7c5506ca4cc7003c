package io.github.repeatguard.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** A client that never resends a POST must be able to trust a connection that was not closed. */
class ConnectionTest extends TwoServers {
  private static final String BODY = "{}";
  private static final String NEXT =
      "GET /app/next HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n";

  @Test
  void aRefusalBeforeTheBodyHasComeKeepsTheConnectionOrSaysThatItWillNot() throws IOException {
    try (Socket client = ORDER.key("").open(one, BODY.length(), "")) {
      BufferedReader replies = repliesOn(client);
      String head = headFrom(replies);
      assertThat(head).startsWith("HTTP/1.1 400");
      if (!head.contains("Connection: close")) {
        assertServes(BODY + NEXT, client, replies);
      }
    }
  }

  @Test
  void aRedirectAndItsReplayKeepTheConnection() throws IOException {
    handle((request, response) -> response.sendRedirect("/app/done"));
    for (Site site : new Site[] {one, two}) {
      try (Socket client = KEYED.open(site, BODY.length(), BODY)) {
        BufferedReader replies = repliesOn(client);
        assertThat(headFrom(replies)).startsWith("HTTP/1.1 302");
        assertServes(NEXT, client, replies);
      }
    }
    assertThat(runs).hasValue(1);
  }

  private static BufferedReader repliesOn(Socket client) throws IOException {
    return new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
  }

  private static String headFrom(BufferedReader replies) throws IOException {
    StringBuilder head = new StringBuilder();
    for (String line; (line = replies.readLine()) != null && !line.isEmpty(); ) {
      head.append(line).append('\n');
    }
    return head.toString();
  }

  private static void assertServes(String rest, Socket client, BufferedReader replies)
      throws IOException {
    client.getOutputStream().write(rest.getBytes(ISO_8859_1));
    assertThat(replies.lines().toList()).anyMatch(line -> line.contains("HTTP/1.1 200"));
  }
}
