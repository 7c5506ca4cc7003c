CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    MEDIUMBLOB NOT NULL,
  expires_at BIGINT NOT NULL,
  expected   VARCHAR(64),
  INDEX repeatguard_entries_expiry (expires_at)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
