package io.github.repeatguard.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.repeatguard.testsupport.ChildJvm;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the run speaks to its JVMs: a line of words, and a line in answer. */
final class Commands {
  interface Handler {
    Object answer(List<String> words) throws Exception;
  }

  private Commands() {}

  /** Answers the commands on standard input, until it ends. */
  static void serve(Handler handler) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(handler.answer(List.of(line.split(" "))));
    }
  }

  static String ask(ChildJvm jvm, Object... words) {
    send(jvm, words);
    return answer(jvm);
  }

  static void send(ChildJvm jvm, Object... words) {
    jvm.send(Stream.of(words).map(String::valueOf).collect(Collectors.joining(" ")));
  }

  static String answer(ChildJvm jvm) {
    return jvm.nextLine(Patience.LIMIT);
  }
}
