package io.github.repeatguard.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What sets one native server apart from the others. */
interface Engine {
  /** The databases' administrator, and the name of the database. */
  String USER = "repeatguard";

  boolean AS_ROOT = "root".equals(System.getProperty("user.name"));

  /** {@code password} is empty for none. {@code tls} says that the folder has the PEM files. */
  record Settings(
      Path folder, int port, String password, boolean tls, Map<String, String> options) {
    String file(String name) {
      return folder.resolve(name).toString();
    }
  }

  /** How it runs in a container, whose log has a line with {@code ready} when it is up. */
  record Image(
      String name,
      int port,
      Map<String, String> environment,
      List<String> command,
      String ready,
      String setupSql) {}

  /** Fills the folder, and returns the command that starts the server, also after a crash. */
  List<String> install(Settings settings) throws IOException;

  /** Returns a pattern for the log line that says that the server is up. */
  String ready();

  String url(String hostAndPort, String password, boolean tls);

  Image image();

  default String defaultPassword() {
    return "test-secret";
  }

  /** Returns the signal that ends the server as a crash does. */
  default String crashSignal() {
    return "KILL";
  }

  /** Returns the signal for an orderly stop that does not wait for clients. */
  default String stopSignal() {
    return "TERM";
  }

  static String encode(String password) {
    return URLEncoder.encode(password, UTF_8).replace("+", "%20");
  }
}
