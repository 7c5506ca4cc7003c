package io.github.repeatguard.servlet.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.github.repeatguard.http.internal.response.Recording;
import io.github.repeatguard.servlet.internal.body.Container;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The body on its way to the client. Nothing is held back, and a copy is kept.
 *
 * <p>A client that has hung up will retry, so the handler is left to finish its response as if all
 * were well. It is told only once that response cannot be stored, or seems to be endless.
 */
final class ResponseOutput {
  interface Transfer {
    void run() throws IOException;
  }

  final Recording recording;
  private final RecordingResponse response;
  private volatile @Nullable IOException hangUp;
  private volatile long hungUpAt;
  private volatile boolean cutShort;
  private volatile boolean nonBlocking;

  ResponseOutput(RecordingResponse response, boolean wanted) {
    this.response = response;
    this.recording = new Recording(wanted);
  }

  boolean hasHungUp() {
    return hangUp != null;
  }

  /** Returns whether the handler has learnt of the hang-up, and so may have stopped half-way. */
  boolean isCutShort() {
    return cutShort;
  }

  void hangUp(IOException cause, boolean handlerKnows) {
    if (hangUp == null) {
      response.freezeHead();
      hungUpAt = System.nanoTime();
      hangUp = cause;
    }
    if (handlerKnows || nonBlocking) {
      cutShort = true;
    }
  }

  void flush() throws IOException {
    response.beforeFlush();
    send(response.getResponse()::flushBuffer);
  }

  ServletOutputStream streamTo(ServletOutputStream real) {
    return new ServletOutputStream() {
      @Override
      public void write(int b) throws IOException {
        if (response.isOpen()) {
          recording.write(b);
          response.beforeWrite();
        }
        send(() -> real.write(b));
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (response.isOpen()) {
          recording.write(bytes, offset, length);
          response.beforeWrite();
        }
        send(() -> real.write(bytes, offset, length));
      }

      /** Jetty prints in the response's charset, where the API's own method refuses to. */
      @Override
      public void print(@Nullable String text) throws IOException {
        if (response.container == Container.JETTY) {
          write(String.valueOf(text).getBytes(response.getCharacterEncoding()));
        } else {
          super.print(text);
        }
      }

      @Override
      public void flush() throws IOException {
        response.beforeFlush();
        send(real::flush);
      }

      @Override
      public void close() throws IOException {
        response.end();
        send(real::close);
      }

      @Override
      public boolean isReady() {
        return real.isReady();
      }

      @Override
      public void setWriteListener(WriteListener listener) {
        nonBlocking = true;
        real.setWriteListener(listener);
      }
    };
  }

  /** The container's own writer still does the writing, since it also fixes the charset. */
  PrintWriter writerTo(PrintWriter real, String encoding) throws IOException {
    Writer copy = new OutputStreamWriter(recording, encoding);
    return new PrintWriter(
        new Writer() {
          @Override
          public void write(char[] chars, int offset, int length) throws IOException {
            if (response.isOpen()) {
              copy.write(chars, offset, length);
              copy.flush();
              response.beforeWrite();
            }
            send(() -> real.write(chars, offset, length));
          }

          @Override
          public void flush() throws IOException {
            response.beforeFlush();
            send(
                () -> {
                  // This flushes, and is the only way to learn that a writer has failed.
                  if (real.checkError()) {
                    throw new IOException("The client has hung up");
                  }
                });
          }

          @Override
          public void close() throws IOException {
            if (response.isOpen()) {
              copy.close();
            }
            response.end();
            send(real::close);
          }
        });
  }

  void send(Transfer transfer) throws IOException {
    if (hangUp == null) {
      try {
        transfer.run();
        return;
      } catch (IOException e) {
        hangUp(e, false);
      }
    }
    if (cutShort
        || recording.size() > Recording.LIMIT
        || System.nanoTime() - hungUpAt > Recording.PATIENCE.toNanos()) {
      cutShort = true;
      throw requireNonNull(hangUp);
    }
  }
}
