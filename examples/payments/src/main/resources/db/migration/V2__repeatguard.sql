CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) COLLATE "C" PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    BYTEA NOT NULL,
  expires_at BIGINT NOT NULL,
  expected   VARCHAR(64)
);
CREATE INDEX IF NOT EXISTS repeatguard_entries_expiry ON repeatguard_entries (expires_at);
