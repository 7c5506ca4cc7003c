package io.github.repeatguard.tck;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One connection through a {@link FaultProxy}, with a thread for each direction. */
final class Link {
  private static final int BUFFER_BYTES = 32 * 1024;
  private static final int MOST_DELAYED = 1024;
  private static final int CONNECT_MILLIS = 10_000;
  private static final long MOST_OVERSLEEP_NANOS = 200_000;

  interface Pump {
    void run() throws IOException, InterruptedException;
  }

  /** A reply that is held back until it is due. An empty one stands for the end of the stream. */
  private static final class Delayed {
    final byte[] bytes;
    final long due;

    Delayed(byte[] bytes, long due) {
      this.bytes = bytes;
      this.due = due;
    }
  }

  private final FaultProxy proxy;
  private final Socket client;
  private final Socket store = new Socket();
  private final BlockingQueue<Delayed> delayed = new LinkedBlockingQueue<>(MOST_DELAYED);
  private final AtomicInteger openDirections = new AtomicInteger(2);

  Link(FaultProxy proxy, Socket client) {
    this.proxy = proxy;
    this.client = client;
  }

  static void spawn(Pump pump) {
    Session.DAEMONS
        .newThread(
            () -> {
              try {
                pump.run();
              } catch (IOException | InterruptedException ended) {
                // A closed socket is how every pump ends.
              }
            })
        .start();
  }

  void open(InetSocketAddress address) {
    run(
        () -> {
          proxy.awaitPassage();
          client.setTcpNoDelay(true);
          store.setTcpNoDelay(true);
          store.connect(address, CONNECT_MILLIS);
          run(this::forwardReplies);
          forwardRequests();
        });
  }

  void reset() {
    try {
      client.setSoLinger(true, 0);
    } catch (IOException closed) {
      // It has ended already.
    }
    close();
  }

  private void close() {
    Trial.closeQuietly(client);
    Trial.closeQuietly(store);
    proxy.forget(this);
  }

  private void run(Pump pump) {
    spawn(
        () -> {
          try {
            pump.run();
          } catch (IOException | RuntimeException e) {
            reset();
            throw e;
          }
        });
  }

  private void forwardRequests() throws IOException, InterruptedException {
    InputStream in = client.getInputStream();
    byte[] buffer = new byte[BUFFER_BYTES];
    int count;
    do {
      count = Math.max(0, in.read(buffer));
      if (count > 0) {
        proxy.countRequest();
      }
      deliver(store, buffer, count);
    } while (count > 0);
  }

  private void forwardReplies() throws IOException, InterruptedException {
    InputStream in = store.getInputStream();
    byte[] buffer = new byte[BUFFER_BYTES];
    boolean delaying = false;
    int count;
    do {
      count = Math.max(0, in.read(buffer));
      if (count > 0 && proxy.dropsThisReply()) {
        throw new IOException("dropped");
      }
      long delay = proxy.delayNanos();
      if (delay > 0 && !delaying) {
        // From here on all replies go through the queue, so that none overtakes another.
        delaying = true;
        run(this::forwardDelayed);
      }
      if (delaying) {
        enqueue(new Delayed(Arrays.copyOf(buffer, count), Time.now() + delay));
      } else {
        deliver(client, buffer, count);
      }
    } while (count > 0);
  }

  private void enqueue(Delayed reply) throws IOException, InterruptedException {
    while (!delayed.offer(reply, 1, TimeUnit.SECONDS)) {
      if (client.isClosed()) {
        throw new IOException("closed");
      }
    }
  }

  /** A timer fires late by a steady amount, so it is set early by what it has been late so far. */
  private void forwardDelayed() throws IOException, InterruptedException {
    long oversleep = 0;
    while (!client.isClosed()) {
      Delayed reply = delayed.poll(1, TimeUnit.SECONDS);
      if (reply == null) {
        continue;
      }
      long wake = reply.due - oversleep;
      if (Time.now() < wake) {
        do {
          LockSupport.parkNanos(wake - Time.now());
        } while (Time.now() < wake);
        oversleep += (Math.min(Time.now() - wake, MOST_OVERSLEEP_NANOS) - oversleep) / 8;
      }
      deliver(client, reply.bytes, reply.bytes.length);
    }
  }

  /** Writes bytes, or passes on the end of the stream if there are none. */
  private void deliver(Socket to, byte[] bytes, int count)
      throws IOException, InterruptedException {
    proxy.awaitPassage();
    if (count > 0) {
      to.getOutputStream().write(bytes, 0, count);
    } else {
      to.shutdownOutput();
      if (openDirections.decrementAndGet() == 0) {
        close();
      }
    }
  }
}
