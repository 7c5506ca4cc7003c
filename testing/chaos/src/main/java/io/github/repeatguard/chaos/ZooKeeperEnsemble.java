package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.ChildJvm;
import io.github.repeatguard.testsupport.Loopback;
import io.github.repeatguard.testsupport.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Three ZooKeeper nodes with the timing of its sample configuration. */
final class ZooKeeperEnsemble extends JvmCluster {
  private final List<ChildJvm.Builder> launchers = new ArrayList<>();

  ZooKeeperEnsemble() throws IOException, InterruptedException {
    List<String> shared = new ArrayList<>(List.of("tickTime=2000", "initLimit=10", "syncLimit=5"));
    shared.addAll(List.of("admin.enableServer=false", "clientPortAddress=" + Loopback.HOST));
    for (int id = 1; id <= SIZE; id++) {
      shared.add(
          "server.%d=%s:%d:%d"
              .formatted(id, Loopback.HOST, Loopback.freePort(), Loopback.freePort()));
    }
    for (int i = 0; i < SIZE; i++) {
      Path data = Scratch.folder("zookeeper");
      Files.writeString(data.resolve("myid"), Integer.toString(i + 1));
      List<String> config = new ArrayList<>(shared);
      config.addAll(List.of("dataDir=" + data, "clientPort=" + ports.get(i)));
      Path file = Files.write(data.resolve("zoo.cfg"), config);
      launchers.add(ChildJvm.of(ZooKeeperNode.class, file.toString()));
    }
    launchers.forEach(launcher -> nodes.add(launcher.start()));
    awaitQuorum(-1);
  }

  @Override
  public String url() {
    return "zookeeper://" + hosts() + "/chaos";
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault("leader killed", this::killLeader),
        new Fault("all sessions expired, 3 times", this::expireSessions));
  }

  private void killLeader() throws InterruptedException {
    int leader = leader();
    nodes.get(leader).close();
    awaitQuorum(leader);
    nodes.set(leader, launchers.get(leader).start());
    awaitQuorum(-1);
  }

  private void expireSessions() throws InterruptedException {
    ChildJvm leader = nodes.get(leader());
    for (int i = 0; i < 3; i++) {
      Patience.until("there is a session", () -> !Commands.ask(leader, "expire").equals("0"));
      Thread.sleep(3000);
    }
  }

  private int leader() {
    return askAll("role", -1).indexOf("leading");
  }

  private void awaitQuorum(int dead) throws InterruptedException {
    Patience.until(
        "the nodes follow a leader",
        () -> {
          List<String> roles = askAll("role", dead);
          return roles.contains("leading") && List.of("leading", "following").containsAll(roles);
        });
  }
}
