package io.github.repeatguard.zookeeper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.repeatguard.spi.Entry;
import io.github.repeatguard.spi.LockProvider;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Nodes as version 0.1 writes them. Every later version must pass with these literals unchanged.
 */
class StoredFormatTest {
  private static final String KEY = "shop:checkout:0f3a";
  private static final String KEY_PATH = "/keys/884/" + KEY;
  private static final String MARK = "4102444810-1y2p0ij32e8e7-42";
  private static final String DATA = "1 4102444800123 t0ken " + MARK + "\n\u0001\n\u00ff";
  private static final Entry ENTRY = new Entry("t0ken", new byte[] {1, '\n', -1});

  private final Tree tree = new Tree();

  @AfterEach
  void close() {
    tree.close();
  }

  @Test
  void anEntryOfTheFirstVersionIsReadReplacedAndReleased() throws Exception {
    create(KEY_PATH, DATA);
    create(KEY_PATH + "/" + MARK, "");
    LockProvider provider = tree.provider();
    Entry next = new Entry("next", new byte[0]);

    assertThat(provider.acquire(KEY, next, Duration.ofHours(1))).isEqualTo(ENTRY);
    assertThat(provider.replace(KEY, "t0ken", next, Duration.ofHours(1))).isTrue();
    provider.release(KEY, "next");
    assertThat(tree.has(KEY)).isFalse();
  }

  @Test
  void anEntryIsWrittenAsTheFirstVersionWritesIt() {
    assertThat(Layout.encode(ENTRY, 4102444800123L, MARK)).isEqualTo(DATA.getBytes(ISO_8859_1));
    assertThat(Layout.mark(Layout.dueTimeAfter(4102444800123L), "1y2p0ij32e8e7-42"))
        .isEqualTo(MARK);
    assertThat(Layout.dueTimeAfter(4102444810000L)).isEqualTo(4102444810L);
    assertThat(tree.layout.key(KEY)).isEqualTo(tree.root + KEY_PATH);
    assertThat(tree.layout.dueFolder(4102444810L))
        .isEqualTo(tree.root + "/due/4102444800/4102444810");
  }

  @Test
  void anExpiredEntryOfTheFirstVersionIsSweptThroughItsNote() throws Exception {
    create(KEY_PATH, "1 1700000000123 t0ken 1700000010-1y2p0ij32e8e7-42\n");
    create(KEY_PATH + "/1700000010-1y2p0ij32e8e7-42", "");
    create("/due/1699999200/1700000010/1y2p0ij32e8e7-0/42", "released\n" + KEY);

    SweeperTest.sweepOnce(tree);

    assertThat(tree.has(KEY)).isFalse();
    assertThat(tree.below(tree.root + "/due", 1)).isEmpty();
  }

  private void create(String path, String data) throws Exception {
    tree.client
        .create()
        .creatingParentsIfNeeded()
        .forPath(tree.root + path, data.getBytes(ISO_8859_1));
  }
}
