package io.github.repeatguard.spring.argument;

import io.github.repeatguard.internal.key.Sha256;
import io.github.repeatguard.internal.type.Supertypes;
import io.github.repeatguard.spi.KeyAdapter;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.multipart.MultipartFile;

/** Lets an uploaded file count in a key by its name, its type and a digest of its content. */
public final class UploadAdapter implements KeyAdapter {
  private static final Set<String> FILE = Set.of("org.springframework.web.multipart.MultipartFile");
  private static final Set<String> PART = Set.of("jakarta.servlet.http.Part");

  /** Its name and its components' names are part of stored keys. */
  private record Upload(@Nullable String name, @Nullable String type, String sha256) {}

  /** Called by {@link java.util.ServiceLoader}. */
  public UploadAdapter() {}

  @Override
  public boolean accepts(Class<?> type) {
    return Supertypes.include(type, FILE) || Supertypes.include(type, PART);
  }

  @Override
  public Object contentOf(Object value) throws IOException {
    // Either library may be absent, so instanceof could fail to load its class.
    if (Supertypes.include(value.getClass(), FILE)) {
      MultipartFile file = (MultipartFile) value;
      return new Upload(
          file.getOriginalFilename(), file.getContentType(), digest(file.getInputStream()));
    }
    Part part = (Part) value;
    return new Upload(
        part.getSubmittedFileName(), part.getContentType(), digest(part.getInputStream()));
  }

  private static String digest(InputStream content) throws IOException {
    MessageDigest digest = Sha256.start();
    try (InputStream in = new DigestInputStream(content, digest)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
