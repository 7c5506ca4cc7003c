package io.github.repeatguard.hazelcast;

import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.map.impl.MapService;
import com.hazelcast.map.impl.operation.GetOperation;
import com.hazelcast.map.impl.operation.MapOperation;
import com.hazelcast.map.impl.operation.PutIfAbsentOperation;
import com.hazelcast.map.impl.operation.RemoveIfSameOperation;
import com.hazelcast.map.impl.operation.ReplaceIfSameOperation;
import com.hazelcast.spi.impl.NodeEngine;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Operations of an embedded member. */
final class MemberWire implements Wire {
  private final NodeEngine engine;
  private final String map;

  MemberWire(HazelcastInstanceImpl member, String map) {
    this.engine = member.node.getNodeEngine();
    this.map = map;
  }

  @Override
  public SerializationService serialization() {
    return engine.getSerializationService();
  }

  @Override
  public Reply<@Nullable Data> get(Data key) {
    return value(send(key, new GetOperation(map, key)));
  }

  @Override
  public Reply<@Nullable Data> putIfAbsent(Data key, Data value) {
    return value(send(key, new PutIfAbsentOperation(map, key, value)));
  }

  @Override
  public Reply<Boolean> replace(Data key, Data expected, Data value) {
    return flag(send(key, new ReplaceIfSameOperation(map, key, expected, value)));
  }

  @Override
  public Reply<Boolean> remove(Data key, Data expected) {
    return flag(send(key, new RemoveIfSameOperation(map, key, expected)));
  }

  @Override
  public MapSettings localSettings() {
    return new MapSettings("this member", engine.getConfig().findMapConfig(map));
  }

  /** Hazelcast expects the members of a cluster to share their settings. */
  @Override
  public List<MapSettings> remoteSettings(long deadline) {
    return List.of();
  }

  private CompletableFuture<Object> send(Data key, MapOperation operation) {
    operation.setThreadId(THREAD);
    int partition = engine.getPartitionService().getPartitionId(key);
    return engine
        .getOperationService()
        .createInvocationBuilder(MapService.SERVICE_NAME, operation, partition)
        .setResultDeserialized(false)
        .invoke();
  }

  private Reply<@Nullable Data> value(CompletableFuture<Object> answer) {
    return new Reply<>(answer, serialization()::toData);
  }

  private Reply<Boolean> flag(CompletableFuture<Object> answer) {
    return new Reply<>(answer, serialization()::toObject);
  }
}
