/** Keeps entries in ZooKeeper: {@link io.github.repeatguard.zookeeper.ZooKeeperLockProvider}. */
@NullMarked
package io.github.repeatguard.zookeeper;

import org.jspecify.annotations.NullMarked;
