CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    VARBINARY(1000000) NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS repeatguard_entries_expiry ON repeatguard_entries (expires_at);
