-- A table as version 0.1 writes it, with live rows dated to the year 3000.
-- Every later version must open it. Never edit this file.
CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    VARBINARY(1000000) NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS repeatguard_entries_expiry ON repeatguard_entries (expires_at);
INSERT INTO repeatguard_entries VALUES
  ('app:live', 'holder', X'0001275cff', 32503680000000),
  ('app:empty', 'empty', X'', 32503680000000),
  ('app:expired', 'holder', X'01', 1767225600000),
  ('app:released', '-', X'', -1767225600000);
