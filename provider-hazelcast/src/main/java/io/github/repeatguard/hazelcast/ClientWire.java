package io.github.repeatguard.hazelcast;

import com.hazelcast.client.HazelcastClientOfflineException;
import com.hazelcast.client.impl.clientside.HazelcastClientInstanceImpl;
import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.client.impl.protocol.ClientMessage;
import com.hazelcast.client.impl.protocol.codec.MCGetMapConfigCodec;
import com.hazelcast.client.impl.protocol.codec.MapGetCodec;
import com.hazelcast.client.impl.protocol.codec.MapPutIfAbsentCodec;
import com.hazelcast.client.impl.protocol.codec.MapRemoveIfSameCodec;
import com.hazelcast.client.impl.protocol.codec.MapReplaceIfSameCodec;
import com.hazelcast.client.impl.spi.impl.ClientInvocation;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.serialization.SerializationService;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Requests of the client protocol. */
final class ClientWire implements Wire {
  /**
   * The client's own default would go on sending a request for two minutes after its call failed.
   */
  private static final long RETRY_MILLIS = 4_000;

  private final HazelcastClientInstanceImpl client;
  private final String map;

  ClientWire(HazelcastClientProxy proxy, String map) {
    this.client = proxy.client;
    this.map = map;
  }

  @Override
  public SerializationService serialization() {
    return client.getSerializationService();
  }

  @Override
  public Reply<@Nullable Data> get(Data key) {
    return send(key, MapGetCodec.encodeRequest(map, key, THREAD), MapGetCodec::decodeResponse);
  }

  @Override
  public Reply<@Nullable Data> putIfAbsent(Data key, Data value) {
    ClientMessage request =
        MapPutIfAbsentCodec.encodeRequest(map, key, value, THREAD, /* ttl= */ -1);
    return send(key, request, MapPutIfAbsentCodec::decodeResponse);
  }

  @Override
  public Reply<Boolean> replace(Data key, Data expected, Data value) {
    ClientMessage request = MapReplaceIfSameCodec.encodeRequest(map, key, expected, value, THREAD);
    return send(key, request, MapReplaceIfSameCodec::decodeResponse);
  }

  @Override
  public Reply<Boolean> remove(Data key, Data expected) {
    ClientMessage request = MapRemoveIfSameCodec.encodeRequest(map, key, expected, THREAD);
    return send(key, request, MapRemoveIfSameCodec::decodeResponse);
  }

  @Override
  public MapSettings localSettings() {
    return new MapSettings(
        "this client",
        new MapConfig(map).setNearCacheConfig(client.getClientConfig().getNearCacheConfig(map)));
  }

  /** A client's {@code getConfig()} cannot read settings, but Management Center's request can. */
  @Override
  public List<MapSettings> remoteSettings(long deadline)
      throws ExecutionException, InterruptedException, TimeoutException {
    List<MapSettings> all = new ArrayList<>();
    for (Member member : client.getCluster().getMembers()) {
      ClientMessage request = MCGetMapConfigCodec.encodeRequest(map);
      ClientInvocation invocation = new ClientInvocation(client, request, map, member.getUuid());
      MapConfig config = send(invocation, this::decodeConfig).await(deadline);
      all.add(new MapSettings("the member at " + member.getAddress(), config));
    }
    if (all.isEmpty()) {
      throw new HazelcastClientOfflineException(); // It has not been told of any member yet.
    }
    return all;
  }

  private MapConfig decodeConfig(ClientMessage response) {
    MCGetMapConfigCodec.ResponseParameters answer = MCGetMapConfigCodec.decodeResponse(response);
    MapConfig config =
        new MapConfig(map)
            .setInMemoryFormat(InMemoryFormat.getById(answer.inMemoryFormat))
            .setBackupCount(answer.backupCount)
            .setTimeToLiveSeconds(answer.timeToLiveSeconds)
            .setMaxIdleSeconds(answer.maxIdleSeconds)
            .setReadBackupData(answer.readBackupData);
    config.getEvictionConfig().setEvictionPolicy(EvictionPolicy.getById(answer.evictionPolicy));
    return config;
  }

  private <T extends @Nullable Object> Reply<T> send(
      Data key, ClientMessage request, Function<ClientMessage, T> decode) {
    int partition = client.getClientPartitionService().getPartitionId(key);
    return send(new ClientInvocation(client, request, map, partition), decode);
  }

  private static <T extends @Nullable Object> Reply<T> send(
      ClientInvocation invocation, Function<ClientMessage, T> decode) {
    invocation.setInvocationTimeoutMillis(RETRY_MILLIS);
    return new Reply<>(invocation.invoke(), decode);
  }
}
