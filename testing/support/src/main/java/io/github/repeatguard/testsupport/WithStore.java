package io.github.repeatguard.testsupport;

import java.io.IOException;
import java.util.Arrays;

/** Lets a script run a command against an empty store: {@code WithStore REDIS command...}. */
public final class WithStore {
  private WithStore() {}

  /** Gives the command the store's URL in {@code REPEATGUARD_URL}, and exits as it does. */
  public static void main(String[] args) throws IOException, InterruptedException {
    ProcessBuilder command = new ProcessBuilder(Arrays.copyOfRange(args, 1, args.length));
    command.environment().remove("CLASSPATH");
    command.environment().put("REPEATGUARD_URL", Store.valueOf(args[0]).url());
    System.exit(command.inheritIO().start().waitFor());
  }
}
