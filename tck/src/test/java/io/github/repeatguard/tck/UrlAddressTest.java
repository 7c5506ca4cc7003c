package io.github.repeatguard.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlAddressTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache:7000                      | cache | 7000 | redis://127.0.0.1:9
          ' REDIS://cache/ '                      | cache | 6379 | REDIS://127.0.0.1:9/
          redis://me:1/p@x:2@cache:3/0            | cache | 3    | redis://me:1/p@x:2@127.0.0.1:9/0
          zookeeper://[::1]:4/root                | ::1   | 4    | zookeeper://127.0.0.1:9/root
          jdbc:postgresql://db/app?password=a@b:5 | db    | 5432 | jdbc:postgresql://127.0.0.1:9/app?password=a@b:5
          jdbc:h2:tcp://db:6/app;USER=me          | db    | 6    | jdbc:h2:tcp://127.0.0.1:9/app;USER=me
          """)
  void onlyTheAddressIsReplaced(String url, String host, int port, String via)
      throws UnknownHostException {
    UrlAddress parts = UrlAddress.in(url).orElseThrow();
    assertThat(parts.address()).isEqualTo(InetSocketAddress.createUnresolved(host, port));
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    assertThat(parts.urlVia(new InetSocketAddress(loopback, 9))).isEqualTo(via);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "jdbc:h2:mem:app",
        "zookeeper://a:1,b:2/root",
        "redis://me:1/p@a:1,b:2",
        "redis://cache:99999",
        "other://host/path"
      })
  void aUrlWithoutOneKnownAddressGivesNone(String url) {
    assertThat(UrlAddress.in(url)).isEmpty();
  }
}
