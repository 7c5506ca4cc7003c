package io.github.repeatguard.http.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FormDataScannerTest {
  private static final String HEAD = "Content-Disposition: form-data; name=\"é\"\r\n\r\n";

  private static byte[] scan(String body, int piece) {
    FormDataScanner scanner = new FormDataScanner("b");
    byte[] bytes = body.getBytes(UTF_8);
    for (int at = 0; at < bytes.length; at += piece) {
      scanner.update(bytes, at, Math.min(piece, bytes.length - at));
    }
    return scanner.digest();
  }

  @Test
  void aScanGivesTheDigestOfTheParsedPartsHoweverTheBodyIsCut() {
    List<String> contents = List.of("a\r\n--\r\r\n-\r\n\r\n", "");
    FormDataDigest parsed = new FormDataDigest();
    StringBuilder body = new StringBuilder("preamble\r\n");
    for (String content : contents) {
      parsed.startPart(HEAD).update(content.getBytes(UTF_8));
      parsed.endPart();
      body.append("--b\r\n")
          .append(HEAD.replace("Content-D", "CONTENT-d"))
          .append(content)
          .append("\r\n");
    }
    byte[] expected = parsed.digest();
    for (int piece = 1; piece < 200; piece++) {
      assertThat(scan(body + "--b--\r\n", piece)).isEqualTo(expected);
    }
  }

  @Test
  void malformedBodiesAreStillToldApart() {
    for (String start : List.of("no boundary ", "--b\r\nno head ", "--b\r\n" + HEAD + "no end ")) {
      assertThat(scan(start + 1, 7)).isNotEqualTo(scan(start + 2, 7));
    }
  }
}
