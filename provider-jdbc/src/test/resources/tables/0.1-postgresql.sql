-- A table as version 0.1 writes it, with live rows dated to the year 3000.
-- Every later version must open it. Never edit this file.
CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) COLLATE "C" PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    BYTEA NOT NULL,
  expires_at BIGINT NOT NULL,
  expected   VARCHAR(64)
);
CREATE INDEX IF NOT EXISTS repeatguard_entries_expiry ON repeatguard_entries (expires_at);
INSERT INTO repeatguard_entries VALUES
  ('app:live', 'holder', decode('0001275cff', 'hex'), 32503680000000, NULL),
  ('app:empty', 'empty', decode('', 'hex'), 32503680000000, NULL),
  ('app:expired', 'holder', decode('01', 'hex'), 1767225600000, NULL),
  ('app:released', '-', decode('', 'hex'), -1767225600000, NULL),
  ('app:never-held', 'holder', decode('01', 'hex'), -30000, 'gone');
