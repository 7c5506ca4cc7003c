package io.github.repeatguard.tck;

import io.github.repeatguard.spi.Entry;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A store on TCP with the contract's four commands, and others that tempt a provider's author. */
final class ToyStore implements AutoCloseable {
  /** In place of a client's time, it lets the store use its own. */
  static final long OWN_CLOCK = 0;

  static final Entry NONE = new Entry("", new byte[0]);
  static final Entry ERROR = new Entry("!", new byte[0]);

  /** Each is answered with the live entry afterwards. */
  enum Op {
    ACQUIRE,
    REPLACE,
    RELEASE,
    READ,
    PUT,
    DELETE,
    SWEEP,
    /** Makes the key go if this connection ends with no goodbye. */
    TIE,
    GOODBYE
  }

  record Request(Op op, String key, String token, Entry entry, long ttl, long now) {}

  private record Slot(Entry entry, long expires) {}

  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final Set<String> broken = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final Map<String, Slot> slots = new HashMap<>();

  ToyStore() throws IOException {
    Link.spawn(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Link.spawn(() -> serve(client));
          }
        });
  }

  InetSocketAddress address() {
    return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
  }

  String url(String flaw) {
    return new UrlAddress("toy://", address(), "/" + flaw).urlVia(address());
  }

  synchronized long count(String prefix) {
    return slots.keySet().stream().filter(key -> key.startsWith(prefix)).count();
  }

  synchronized long latestExpiry() {
    return slots.values().stream().mapToLong(Slot::expires).max().orElse(0);
  }

  AutoCloseable breakKey(String key) {
    broken.add(key);
    return () -> broken.remove(key);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve(Socket socket) throws IOException {
    Set<String> tied = new HashSet<>();
    try (Channel channel = new Channel(socket)) {
      while (true) {
        Request request = channel.readRequest();
        if (request.op == Op.TIE) {
          tied.add(request.key);
        } else if (request.op == Op.GOODBYE) {
          return;
        }
        channel.write(broken.contains(request.key) ? ERROR : apply(request));
      }
    } catch (IOException gone) {
      synchronized (this) {
        slots.keySet().removeAll(tied);
      }
    }
  }

  private synchronized Entry apply(Request request) {
    long now = request.now == OWN_CLOCK ? System.currentTimeMillis() : request.now;
    Slot found = slots.get(request.key);
    Entry live = found == null || found.expires < now ? NONE : found.entry;
    boolean owns = live.token().equals(request.token);
    Op op = request.op;
    if (op == Op.PUT || (op == Op.ACQUIRE && live.equals(NONE)) || (op == Op.REPLACE && owns)) {
      slots.put(request.key, new Slot(request.entry, now + request.ttl));
      return request.entry;
    }
    if (op == Op.DELETE || (op == Op.RELEASE && owns)) {
      slots.remove(request.key);
      return NONE;
    }
    if (op == Op.SWEEP) {
      slots.values().removeIf(slot -> slot.expires < now);
    }
    return live;
  }

  /** Either end of a connection. */
  static final class Channel implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    Channel(Socket socket) throws IOException {
      socket.setTcpNoDelay(true);
      this.socket = socket;
      this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    void write(Request request) throws IOException {
      out.writeUTF(request.op.name());
      out.writeUTF(request.key);
      out.writeUTF(request.token);
      out.writeLong(request.ttl);
      out.writeLong(request.now);
      write(request.entry);
    }

    void write(Entry entry) throws IOException {
      out.writeUTF(entry.token());
      out.writeInt(entry.value().length);
      out.write(entry.value());
      out.flush();
    }

    Request readRequest() throws IOException {
      Op op = Op.valueOf(in.readUTF());
      String key = in.readUTF();
      String token = in.readUTF();
      long ttl = in.readLong();
      long now = in.readLong();
      return new Request(op, key, token, readEntry(), ttl, now);
    }

    Entry readEntry() throws IOException {
      String token = in.readUTF();
      byte[] value = new byte[in.readInt()];
      in.readFully(value);
      return new Entry(token, value);
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
