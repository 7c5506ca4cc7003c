package io.github.repeatguard.chaos;

import io.github.repeatguard.testsupport.LocalServer;
import java.util.List;

/** Redis as it is installed: no replica and no append-only file. It shows what a crash costs. */
final class LoneRedis implements Deployment {
  private final LocalServer server = LocalServer.redis().start();

  @Override
  public String url() {
    return server.url() + "?accept-loss=true";
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        new Fault(
            "orderly restart",
            () -> {
              server.stop();
              server.restart();
            }),
        new Fault("crash and restart", true, server::restart));
  }

  @Override
  public void close() {
    server.close();
  }
}
