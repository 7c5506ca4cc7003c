package io.github.repeatguard.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NonBlockingTest extends WithAndWithout {
  @ParameterizedTest
  @ValueSource(ints = {0, 10, 300_000})
  void aNonBlockingReaderGetsTheWholeBody(int size) {
    Site.Handler handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          ServletInputStream in = request.getInputStream();
          in.setReadListener(
              new ReadListener() {
                private long total;

                @Override
                public void onDataAvailable() throws IOException {
                  byte[] bytes = new byte[1000];
                  while (in.isReady() && !in.isFinished()) {
                    total += Math.max(0, in.read(bytes));
                  }
                }

                @Override
                public void onAllDataRead() throws IOException {
                  say(response, "read " + total);
                  async.complete();
                }

                @Override
                public void onError(Throwable failure) {
                  async.complete();
                }
              });
        };
    assertThat(same(ORDER.body("x".repeat(size)), handler)).isEqualTo("read " + size);
  }

  @Test
  void aNonBlockingReaderMayPauseAndGoOnElsewhere() {
    Site.Handler handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          request.getInputStream().setReadListener(new PausingReader(async));
        };
    handle(handler);
    assertThat(KEYED.body("abc").to(one).body()).isEqualTo("abc");
    assertReplayed("abc", KEYED.body("abc").to(two));
  }

  @Test
  void aNonBlockingWriterIsRecorded() {
    Site.Handler handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          ServletOutputStream out = response.getOutputStream();
          out.setWriteListener(
              new WriteListener() {
                private int left = 30;

                @Override
                public void onWritePossible() throws IOException {
                  while (out.isReady()) {
                    if (left-- == 0) {
                      async.complete();
                      return;
                    }
                    out.write(new byte[10_000]);
                  }
                }

                @Override
                public void onError(Throwable failure) {
                  async.complete();
                }
              });
        };
    assertThat(same(ORDER, handler)).hasSize(300_000);
  }

  private record PausingReader(AsyncContext async) implements ReadListener {
    @Override
    public void onDataAvailable() {
      async.start(
          () -> {
            try {
              ServletInputStream in = async.getRequest().getInputStream();
              while (in.isReady() && !in.isFinished()) {
                async.getResponse().getOutputStream().write(in.read());
              }
            } catch (IOException e) {
              onError(e);
            }
          });
    }

    @Override
    public void onAllDataRead() {
      async.complete();
    }

    @Override
    public void onError(Throwable failure) {
      async.complete();
    }
  }
}
