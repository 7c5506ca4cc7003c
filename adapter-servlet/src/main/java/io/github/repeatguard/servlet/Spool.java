package io.github.repeatguard.servlet;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of a body: in memory if they are few, and otherwise in a temporary file. */
final class Spool implements AutoCloseable {
  private static final int IN_MEMORY = 128 * 1024;
  private static final int FIRST_GUESS = 4096;

  /** Sees the bytes once, as they arrive. */
  interface Observer {
    void update(byte[] bytes, int offset, int length);
  }

  private byte[] buffer;
  private long size;
  private @Nullable FileChannel file;

  private Spool(int capacity) {
    this.buffer = new byte[capacity];
  }

  static Spool read(HttpServletRequest request, Limits limits, Observer observer)
      throws IOException {
    long declared = request.getContentLengthLong();
    // The spare byte lets the read that finds the end happen without growing the buffer.
    Spool spool = new Spool(declared < 0 ? FIRST_GUESS : (int) Math.min(declared, IN_MEMORY) + 1);
    try {
      spool.fill(request, limits, observer);
      return spool;
    } catch (Throwable e) {
      spool.close();
      throw e;
    }
  }

  long size() {
    return size;
  }

  boolean isReadable() {
    return file == null || file.isOpen();
  }

  /** Returns a stream that needs no closing. */
  InputStream open() throws IOException {
    return file == null
        ? new ByteArrayInputStream(buffer, 0, (int) size)
        : new BufferedInputStream(Channels.newInputStream(file.position(0)));
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      Log.LOGGER.log(Level.WARNING, "Could not close the temporary file of a request's body", e);
    }
  }

  private void fill(HttpServletRequest request, Limits limits, Observer observer)
      throws IOException {
    InputStream in = request.getInputStream();
    int held = 0;
    for (int count; (count = in.read(buffer, held, buffer.length - held)) >= 0; ) {
      size += count;
      limits.checkBody(size);
      observer.update(buffer, held, count);
      held += count;
      if (held > IN_MEMORY) {
        spill(held, request, limits);
        held = 0;
      } else if (held == buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(4 * held, IN_MEMORY + 1));
      }
    }
    if (file != null) {
      spill(held, request, limits);
      buffer = new byte[0];
    }
  }

  private void spill(int length, HttpServletRequest request, Limits limits) throws IOException {
    if (file == null) {
      Path path = limits.newSpillFile(request.getServletContext());
      try {
        // The operating system removes the file even if this JVM is killed.
        file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
      } catch (IOException e) {
        Files.deleteIfExists(path);
        throw e;
      }
    }
    for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, length); bytes.hasRemaining(); ) {
      file.write(bytes);
    }
  }
}
