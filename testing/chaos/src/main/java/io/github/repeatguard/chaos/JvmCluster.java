package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A store of three nodes, each a JVM of its own. */
abstract class JvmCluster implements Deployment {
  static final int SIZE = 3;

  final List<Integer> ports = Stream.generate(Loopback::freePort).limit(SIZE).toList();
  final List<ChildJvm> nodes = new CopyOnWriteArrayList<>();

  final String hosts() {
    return ports.stream().map(port -> Loopback.HOST + ":" + port).collect(Collectors.joining(","));
  }

  /** Asks each node but one, or each if {@code except} is -1. */
  final List<String> askAll(String question, int except) {
    return Stream.iterate(0, i -> i < nodes.size(), i -> i + 1)
        .filter(i -> i != except)
        .map(i -> Commands.ask(nodes.get(i), question))
        .toList();
  }

  @Override
  public final void close() {
    nodes.forEach(ChildJvm::close);
  }
}
