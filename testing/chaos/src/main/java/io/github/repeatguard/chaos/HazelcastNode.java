package io.github.repeatguard.chaos;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.github.repeatguard.testsupport.HazelcastMember;
import java.util.stream.Stream;

/** A member with default settings. Its arguments are its own port and then those of its peers. */
final class HazelcastNode {
  private HazelcastNode() {}

  public static void main(String[] args) throws Exception {
    int[] peers = Stream.of(args).skip(1).mapToInt(Integer::parseInt).toArray();
    HazelcastInstance member =
        Hazelcast.newHazelcastInstance(HazelcastMember.config(Integer.parseInt(args[0]), peers));
    Commands.serve(
        words ->
            member.getPartitionService().isLocalMemberSafe()
                ? member.getCluster().getMembers().size()
                : "migrating");
  }
}
