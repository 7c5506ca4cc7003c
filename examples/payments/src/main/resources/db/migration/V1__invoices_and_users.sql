CREATE TABLE invoice (
  id         UUID PRIMARY KEY,
  version    BIGINT NOT NULL,
  customer   VARCHAR(50) NOT NULL,
  cents      BIGINT NOT NULL,
  paid_cents BIGINT NOT NULL
);

-- The two tables that Spring Security's JdbcUserDetailsManager reads.
CREATE TABLE users (
  username VARCHAR(50) PRIMARY KEY,
  password VARCHAR(500) NOT NULL,
  enabled  BOOLEAN NOT NULL
);
CREATE TABLE authorities (
  username  VARCHAR(50) REFERENCES users,
  authority VARCHAR(50),
  PRIMARY KEY (username, authority)
);
