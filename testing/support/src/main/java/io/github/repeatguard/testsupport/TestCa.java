package io.github.repeatguard.testsupport;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A throw-away certificate authority. See {@link LocalServer.Builder#tls(TestCa)}. */
public final class TestCa {
  /** The password of {@link #trustStore}. */
  public static final String STORE_PASSWORD = "changeit";

  static final String AUTHORITY = "ca.pem";
  static final String CERTIFICATE = "server.pem";
  static final String KEY = "server.key";

  private final Path folder = Scratch.folder("ca");

  // Guarded by this.
  private final Map<String, Path> issued = new HashMap<>();

  /** Creates an authority that nothing trusts yet. It takes about a second, so share it. */
  public TestCa() {
    Unchecked.run(
        () -> {
          KeyStore keys = generate("ca", "-ext", "bc:c", "-ext", "ku:c=keyCertSign");
          writePem(certificate(), "CERTIFICATE", keys.getCertificate("ca").getEncoded());
          KeyStore trusted = KeyStore.getInstance("PKCS12");
          trusted.load(null, null);
          trusted.setCertificateEntry("ca", keys.getCertificate("ca"));
          try (OutputStream out = Files.newOutputStream(trustStore())) {
            trusted.store(out, STORE_PASSWORD.toCharArray());
          }
        });
  }

  /** Returns the authority's certificate as a PEM file. */
  public Path certificate() {
    return folder.resolve(AUTHORITY);
  }

  /** Returns a PKCS #12 file that trusts this authority alone. */
  public Path trustStore() {
    return folder.resolve("trust.p12");
  }

  /** Returns a client's context that trusts this authority alone. */
  public SSLContext sslContext() {
    return Unchecked.get(
        () -> {
          TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
          trust.init(KeyStore.getInstance(trustStore().toFile(), STORE_PASSWORD.toCharArray()));
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(null, trust.getTrustManagers(), null);
          return context;
        });
  }

  /** Returns a folder with the three PEM files of a server, for names as keytool writes them. */
  synchronized Path issue(String names) {
    return issued.computeIfAbsent(names, unused -> Unchecked.get(() -> sign(names)));
  }

  static void copy(Path issued, Path target) {
    for (String file : List.of(AUTHORITY, CERTIFICATE, KEY)) {
      Unchecked.run(() -> Files.copy(issued.resolve(file), target.resolve(file), COPY_ATTRIBUTES));
    }
  }

  private Path sign(String names) throws Exception {
    Path files = Files.createTempDirectory(folder, "server");
    String alias = files.getFileName().toString();
    KeyStore keys = generate(alias, "-signer", "ca", "-ext", "san=" + names);
    Files.copy(certificate(), files.resolve(AUTHORITY));
    writePem(files.resolve(CERTIFICATE), "CERTIFICATE", keys.getCertificate(alias).getEncoded());
    byte[] key = keys.getKey(alias, STORE_PASSWORD.toCharArray()).getEncoded();
    writePem(files.resolve(KEY), "PRIVATE KEY", key);
    return files;
  }

  private KeyStore generate(String alias, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(Programs.ofJdk("keytool"), "-genkeypair"));
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"));
    command.addAll(List.of("-keystore", "keys.p12", "-storepass", STORE_PASSWORD));
    command.addAll(List.of("-keyalg", "RSA", "-keysize", "2048", "-startdate", "-1d"));
    command.addAll(
        List.of("-alias", alias, "-dname", "CN=" + alias + ",O=" + folder.getFileName()));
    command.addAll(List.of(options));
    ChildProcess.run(command, folder);
    return KeyStore.getInstance(folder.resolve("keys.p12").toFile(), STORE_PASSWORD.toCharArray());
  }

  private static void writePem(Path file, String label, byte[] content) throws Exception {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.writeString(
        file, "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    // PostgreSQL refuses a key that others can read.
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }
}
