package io.github.repeatguard.http.internal.body;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.repeatguard.internal.event.Log;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a body: in memory if they are few, and otherwise in a temporary file. One thread at
 * a time fills it. Nothing blocks until it {@linkplain #isLarge is large}, and {@link #take} never
 * does.
 */
public final class Spool implements AutoCloseable {
  private static final int IN_MEMORY = 128 * 1024;
  private static final int FIRST_SIZE = 8192;

  /** Sees the bytes once, as they arrive. */
  public interface Observer {
    void update(byte[] bytes, int offset, int length);
  }

  private final Limits limits;
  private final @Nullable Path temporary;
  private final Observer observer;
  private final int expected;
  private byte[] buffer;
  private int held;
  private volatile long size;

  // Written under this, since a request may be cancelled while its file is being created.
  private volatile @Nullable FileChannel file;
  private volatile boolean closed;

  /**
   * Starts a body.
   *
   * @param declared its length, which is negative if it is unknown
   * @param temporary the web stack's own temporary directory, if it has one
   */
  public Spool(long declared, Limits limits, @Nullable Path temporary, Observer observer) {
    this.limits = limits;
    this.temporary = temporary;
    this.observer = observer;
    // The spare byte lets the read that finds the end happen without growing the buffer.
    this.expected = (int) (declared < 0 ? IN_MEMORY : Math.min(declared, IN_MEMORY)) + 1;
    // Memory follows the bytes that have come, since a client may declare more than it sends.
    this.buffer = new byte[Math.min(expected, FIRST_SIZE)];
  }

  /** Takes a whole stream, and closes this spool if that fails. */
  public Spool fill(InputStream in) throws IOException {
    try {
      for (int count; (count = in.read(buffer, held, buffer.length - held)) >= 0; ) {
        added(count);
        if (isFull()) {
          spill();
        }
      }
      finish();
      return this;
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  /** Takes as many of the bytes as fit in memory. If some remain, {@link #spill} makes room. */
  public void take(ByteBuffer bytes) {
    while (bytes.hasRemaining() && !isFull()) {
      int count = Math.min(bytes.remaining(), buffer.length - held);
      bytes.get(buffer, held, count);
      added(count);
    }
  }

  /** Moves what is in memory to the file. */
  public void spill() throws IOException {
    FileChannel channel = openFile();
    for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, held); bytes.hasRemaining(); ) {
      channel.write(bytes);
    }
    held = 0;
  }

  /** Ends the filling. */
  public void finish() throws IOException {
    if (isLarge()) {
      spill();
      buffer = new byte[0];
    }
  }

  public long size() {
    return size;
  }

  /** Returns whether the body needs the file. */
  public boolean isLarge() {
    return size > IN_MEMORY;
  }

  public boolean isReadable() {
    return !(closed && isLarge());
  }

  /** Returns the body from its start, as a stream that needs no closing. */
  public InputStream open() {
    FileChannel channel = file;
    return channel == null
        ? new ByteArrayInputStream(buffer, 0, held)
        : new BufferedInputStream(new FileStream(channel));
  }

  @Override
  public void close() {
    closed = true;
    if (isLarge()) {
      closeFile();
    }
  }

  private boolean isFull() {
    return held > IN_MEMORY;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // only the filling thread writes it
  private void added(int count) {
    size += count;
    limits.checkBody(size);
    observer.update(buffer, held, count);
    held += count;
    if (held == buffer.length && !isFull()) {
      buffer =
          Arrays.copyOf(buffer, Math.min(4 * held, held < expected ? expected : IN_MEMORY + 1));
    }
  }

  private synchronized FileChannel openFile() throws IOException {
    if (closed) {
      throw new IOException("The request has ended");
    } else if (file == null) {
      Path path = limits.newSpillFile(temporary);
      try {
        // The operating system removes the file even if this JVM is killed.
        file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
      } catch (IOException e) {
        Files.deleteIfExists(path);
        throw e;
      }
    }
    return file;
  }

  private synchronized void closeFile() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      Log.warn("Could not close the temporary file of a request's body", e);
    }
  }

  /** Has a position of its own, so that the body can be read more than once at a time. */
  private final class FileStream extends InputStream {
    private final FileChannel channel;
    private long position;

    FileStream(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public int available() {
      return (int) Math.min(size - position, Integer.MAX_VALUE);
    }
  }
}
