package io.github.repeatguard.jdbc;

import java.util.Map;

/** What each driver needs to be told. An option in the URL wins over a default here. */
enum Vendor {
  H2("com.h2database:h2"),
  POSTGRESQL("org.postgresql:postgresql"),
  MARIADB("org.mariadb.jdbc:mariadb-java-client"),
  MYSQL("com.mysql:mysql-connector-j");

  final String artifact;

  Vendor(String artifact) {
    this.artifact = artifact;
  }

  /** Adds time-outs, and has the server verified when the URL names a certificate to trust. */
  void addDefaults(Map<String, String> options) {
    String connectMillis = Long.toString(Deadline.FOR_CONNECTION.toMillis());
    String readMillis = Long.toString(Deadline.FOR_READ.toMillis());
    switch (this) {
      case H2 -> options.putIfAbsent("NETWORK_TIMEOUT", readMillis);
      case POSTGRESQL -> {
        options.putIfAbsent("connectTimeout", Long.toString(Deadline.FOR_CONNECTION.toSeconds()));
        options.putIfAbsent("socketTimeout", Long.toString(Deadline.FOR_READ.toSeconds()));
        options.putIfAbsent("ApplicationName", "RepeatGuard");
        verifyIfGiven(options, "sslrootcert", "sslmode", "verify-full");
      }
      case MARIADB, MYSQL -> {
        options.putIfAbsent("connectTimeout", connectMillis);
        options.putIfAbsent("socketTimeout", readMillis);
        // The server would go on waiting for a lock long after this client has given up.
        options.putIfAbsent("sessionVariables", "innodb_lock_wait_timeout=4,lock_wait_timeout=4");
        if (this == MARIADB) {
          verifyIfGiven(options, "serverSslCert", "sslMode", "verify-full");
        } else {
          verifyIfGiven(options, "trustCertificateKeyStoreUrl", "sslMode", "VERIFY_IDENTITY");
        }
      }
    }
  }

  /** Also corrects the case of both names, since a driver ignores one that it does not know. */
  private static void verifyIfGiven(
      Map<String, String> options, String certificate, String mode, String verified) {
    String trusted = options.remove(certificate);
    String chosen = options.remove(mode);
    if (trusted != null) {
      options.put(certificate, trusted);
    }
    if (trusted != null || chosen != null) {
      options.put(mode, chosen != null ? chosen : verified);
    }
  }
}
