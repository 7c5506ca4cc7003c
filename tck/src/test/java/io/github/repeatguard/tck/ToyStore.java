package io.github.repeatguard.tck;

import static io.github.repeatguard.spi.JoinableLockProvider.UNCOMMITTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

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
import java.util.function.Predicate;

/** A store on TCP with the contract's four commands, and others that tempt a provider's author. */
final class ToyStore implements AutoCloseable {
  /** In place of a client's time, it lets the store use its own. */
  static final long OWN_CLOCK = 0;

  static final Entry NONE = new Entry("", new byte[0]);
  static final Entry ERROR = new Entry("!", new byte[0]);
  static final Entry EXPIRED = new Entry("-", new byte[0]);

  /** Each is answered with the live entry afterwards, unless it says otherwise. */
  enum Op {
    ACQUIRE,
    REPLACE,
    RELEASE,
    READ,
    PUT,
    DELETE,
    SWEEP,
    /** Answers {@link #EXPIRED} if such an entry is still stored. */
    PEEK,
    /** Deletes the entry if it has expired. */
    RETIRE,
    /** Replaces the entry with the token, expired or not. */
    SWAP,
    /** Deletes the entry with the token, expired or not. */
    DISCARD,
    /** Answers with the live token, and the number of writes since the key was free. */
    VERSION,
    DELETE_VERSION,
    /** Answers with the keys that have the token, or for none those that expired a TTL ago. */
    LIST,
    DELETE_ALL,
    /** Keeps others from the key until the transaction ends. */
    LOCK,
    /** Answers whether a transaction keeps others from the key. */
    LOCKED,
    /** Makes the key go if this connection ends with no goodbye. */
    TIE,
    GOODBYE
  }

  record Request(Op op, String key, String token, Entry entry, long ttl, long now) {
    Request as(Op other) {
      return new Request(other, key, token, entry, ttl, now);
    }

    Request on(String other) {
      return new Request(op, other, token, entry, ttl, now);
    }

    Request at(long time) {
      return new Request(op, key, token, entry, ttl, time);
    }

    long time() {
      return now == OWN_CLOCK ? System.currentTimeMillis() : now;
    }
  }

  record Slot(Entry entry, long expires, int version) {
    static final Slot EMPTY = new Slot(NONE, 0, 0);

    Entry liveAt(long time) {
      return expires < time ? NONE : entry;
    }
  }

  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final Set<String> broken = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final Map<String, Slot> slots = new HashMap<>();
  private final Map<String, ToyTransaction> locks = new HashMap<>();
  private final Set<String> blocked = new HashSet<>();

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

  synchronized AutoCloseable blockKey(String key) {
    blocked.add(key);
    return () -> {
      synchronized (this) {
        blocked.remove(key);
        notifyAll();
      }
    };
  }

  synchronized Entry applyIn(ToyTransaction transaction, Request request) {
    Op op = request.op;
    Slot own = transaction.writes.get(request.key);
    Slot found = own != null ? own : slots.getOrDefault(request.key, Slot.EMPTY);
    Entry live = own != null ? own.entry : found.liveAt(request.time());
    if (op != Op.READ
        && op != Op.PUT
        && locks.getOrDefault(request.key, transaction) != transaction) {
      return UNCOMMITTED;
    } else if (op == Op.READ || (op == Op.ACQUIRE && !live.equals(NONE))) {
      return live;
    }
    Slot next =
        switch (op) {
          case LOCK -> found;
          case RELEASE -> Slot.EMPTY;
          default -> new Slot(request.entry, request.time() + request.ttl, 1);
        };
    locks.put(request.key, transaction);
    transaction.writes.put(request.key, next);
    return next.entry;
  }

  synchronized void rollBack(ToyTransaction transaction, Map<String, Slot> kept) {
    transaction.writes.keySet().forEach(key -> locks.remove(key, transaction));
    transaction.writes.clear();
    transaction.writes.putAll(kept);
    kept.keySet().forEach(key -> locks.put(key, transaction));
  }

  synchronized void end(ToyTransaction transaction, boolean commit) {
    if (commit) {
      slots.putAll(transaction.writes);
    }
    rollBack(transaction, Map.of());
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve(Socket socket) throws InterruptedException {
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

  private synchronized Entry apply(Request request) throws InterruptedException {
    Op op = request.op;
    while (op != Op.READ && blocked.contains(request.key)) {
      wait();
    }
    if (op != Op.READ && locks.containsKey(request.key)) {
      return UNCOMMITTED;
    }
    long now = request.time();
    Slot found = slots.getOrDefault(request.key, Slot.EMPTY);
    Entry live = found.liveAt(now);
    if (writes(request, found, live)) {
      int version = live.equals(NONE) ? 1 : found.version + 1;
      slots.put(request.key, new Slot(request.entry, now + request.ttl, version));
      return request.entry;
    } else if (deletes(request, found, live)) {
      slots.remove(request.key);
      return NONE;
    } else if (op == Op.SWEEP) {
      slots.values().removeIf(slot -> slot.expires < now);
    } else if (op == Op.DELETE_ALL) {
      Toy.keys(request.entry).forEach(slots::remove);
    }
    return switch (op) {
      case PEEK -> live.equals(found.entry) ? live : EXPIRED;
      case VERSION -> new Entry(live.token(), Integer.toString(found.version).getBytes(UTF_8));
      case LIST -> list(request.token, now - request.ttl);
      default -> live;
    };
  }

  private static boolean writes(Request request, Slot found, Entry live) {
    return switch (request.op) {
      case PUT -> true;
      case ACQUIRE -> live.equals(NONE);
      case REPLACE -> Toy.has(live, request.token);
      case SWAP -> Toy.has(found.entry, request.token);
      default -> false;
    };
  }

  private static boolean deletes(Request request, Slot found, Entry live) {
    return switch (request.op) {
      case DELETE -> true;
      case RETIRE -> live.equals(NONE);
      case RELEASE -> Toy.has(live, request.token);
      case DISCARD -> Toy.has(found.entry, request.token);
      case DELETE_VERSION -> request.token.equals(Integer.toString(found.version));
      default -> false;
    };
  }

  private Entry list(String token, long expiredBy) {
    Predicate<Slot> wanted =
        token.isEmpty() ? slot -> slot.expires < expiredBy : slot -> Toy.has(slot.entry, token);
    String keys =
        slots.entrySet().stream()
            .filter(stored -> wanted.test(stored.getValue()))
            .map(Map.Entry::getKey)
            .collect(joining("\n"));
    return new Entry("list", keys.getBytes(UTF_8));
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
