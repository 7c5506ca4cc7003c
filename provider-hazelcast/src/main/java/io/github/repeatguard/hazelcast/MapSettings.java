package io.github.repeatguard.hazelcast;

import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The settings that apply to the map at some {@code place}, wildcards and defaults resolved. */
record MapSettings(String place, MapConfig config) {
  static final String HOW_TO_ACCEPT =
      "add ?accept-unsafe-map=true to the URL, or use HazelcastLockProvider.acceptingUnsafeMap";

  /** Says what to change, if these settings can lose a live entry or show a stale one. */
  Optional<String> refusal(String map) {
    List<String> cures = new ArrayList<>();
    if (config.getEvictionConfig().getEvictionPolicy() != EvictionPolicy.NONE
        || config.getEvictionConfig().getComparator() != null
        || config.getEvictionConfig().getComparatorClassName() != null) {
      cures.add("eviction-policy NONE");
    }
    if (config.getTimeToLiveSeconds() > 0) {
      cures.add("time-to-live-seconds 0");
    }
    if (config.getMaxIdleSeconds() > 0) {
      cures.add("max-idle-seconds 0");
    }
    if (config.getInMemoryFormat() != InMemoryFormat.BINARY) {
      cures.add("in-memory-format BINARY");
    }
    if (config.isReadBackupData()) {
      cures.add("read-backup-data false");
    }
    if (config.getBackupCount() < 1) {
      cures.add("backup-count 1 or more");
    }
    if (config.getNearCacheConfig() != null) {
      cures.add("no near-cache");
    }
    if (cures.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        ("The settings of the map '%s' on %s can let a request run twice. Give that map %s; a"
                + " wildcard or the default settings apply unless it has its own. To accept the"
                + " risk, %s.")
            .formatted(map, place, String.join(", ", cures), HOW_TO_ACCEPT));
  }
}
