package io.github.repeatguard.redis;

import io.github.repeatguard.internal.redis.Pool;
import io.github.repeatguard.internal.redis.Request;
import io.github.repeatguard.internal.redis.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Lends the pipelines of a client whose pool is out of reach, such as one with its own provider.
 */
record PipelineLoans(Supplier<Object> pipelined) implements Pool {
  @Override
  public Loan borrow(String key) {
    return new PipelineWire((AbstractPipeline) pipelined.get());
  }

  private static final class PipelineWire implements Loan, Wire {
    private final AbstractPipeline pipeline;

    PipelineWire(AbstractPipeline pipeline) {
      this.pipeline = pipeline;
    }

    @Override
    public Wire wire() {
      return this;
    }

    @Override
    public List<@Nullable Object> send(List<Request> requests) throws IOException {
      List<Response<Object>> responses = new ArrayList<>();
      try {
        requests.forEach(
            request -> responses.add(pipeline.sendCommand(JedisWire.arguments(request))));
        pipeline.sync();
      } catch (JedisConnectionException e) {
        throw JedisWire.translate(e);
      }

      List<@Nullable Object> replies = new ArrayList<>();
      for (Response<Object> response : responses) {
        try {
          replies.add(response.get());
        } catch (JedisDataException e) {
          replies.add(e);
        }
      }
      return JedisWire.withErrorReplies(replies);
    }

    @Override
    public void end(boolean reusable) {
      discard();
    }

    @Override
    public void discard() {
      try {
        pipeline.close();
      } catch (JedisConnectionException reportedByWrite) {
        // Closing syncs once more, and gives the connection back even though that fails.
      }
    }
  }
}
