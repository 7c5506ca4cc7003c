package io.github.repeatguard.spring.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "io/netty/channel/MultiThreadIoEventLoopGroup | Netty is",
        "redis/clients/jedis/RedisClient | Jedis is",
        "'io.netty.channel.Channel org.redisson.client.RedisConnection.get(com.hazelcast.Map)' | Redisson is",
        "Could not initialize class com.hazelcast.client.HazelcastClient | Hazelcast is",
        "com/example/Codec | The library that holds com.example.Codec is",
        "| A library is"
      })
  void namesTheLibraryThatLacksSomething(String message, String start) {
    assertThat(LinkErrors.explain(new LinkageError(message))).hasMessageStartingWith(start);
  }
}
