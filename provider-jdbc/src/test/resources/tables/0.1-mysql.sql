-- A table as version 0.1 writes it, with live rows dated to the year 3000.
-- Every later version must open it. Never edit this file.
CREATE TABLE IF NOT EXISTS repeatguard_entries (
  entry_key  VARCHAR(128) PRIMARY KEY,
  token      VARCHAR(64) NOT NULL,
  payload    MEDIUMBLOB NOT NULL,
  expires_at BIGINT NOT NULL,
  expected   VARCHAR(64),
  INDEX repeatguard_entries_expiry (expires_at)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
INSERT INTO repeatguard_entries VALUES
  ('app:live', 'holder', X'0001275cff', 32503680000000, NULL),
  ('app:empty', 'empty', X'', 32503680000000, NULL),
  ('app:expired', 'holder', X'01', 1767225600000, NULL),
  ('app:released', '-', X'', -1767225600000, NULL),
  ('app:never-held', 'holder', X'01', -30000, 'gone');
