package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.HazelcastMember;
import io.github.repeatguard.testsupport.Loopback;
import java.util.List;
import java.util.stream.Stream;

/** Three Hazelcast members, whose map has the default of one synchronous backup. */
final class HazelcastCluster extends JvmCluster {
  HazelcastCluster() throws InterruptedException {
    ports.forEach(this::join);
    awaitBackups();
  }

  @Override
  public String url() {
    return "hazelcast://" + hosts() + "/" + HazelcastMember.CLUSTER;
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault(
            "oldest member killed",
            () -> {
              nodes.remove(0).close();
              awaitBackups();
            }),
        new Fault(
            "member joining",
            () -> {
              join(Loopback.freePort());
              awaitBackups();
            }));
  }

  private void join(int port) {
    String[] arguments =
        Stream.concat(Stream.of(port), ports.stream()).map(String::valueOf).toArray(String[]::new);
    nodes.add(ChildJvm.start(HazelcastNode.class, arguments));
  }

  private void awaitBackups() throws InterruptedException {
    String size = Integer.toString(nodes.size());
    Patience.until(
        size + " members have all their backups",
        () -> askAll("size", -1).stream().allMatch(size::equals));
  }
}
