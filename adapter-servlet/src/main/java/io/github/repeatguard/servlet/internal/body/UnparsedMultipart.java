package io.github.repeatguard.servlet.internal.body;

import io.github.repeatguard.http.Problem;
import io.github.repeatguard.http.internal.body.Limits;
import io.github.repeatguard.http.internal.body.PartScanner;
import io.github.repeatguard.http.internal.body.Spool;
import io.github.repeatguard.http.internal.refusal.RefusedException;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A multipart body that the container did not parse. It is kept as it came, and counts by what lies
 * between its boundaries.
 *
 * @param spool null if the container had used up some of the body before it gave up
 * @param failure what the container threw when asked for the parts
 */
record UnparsedMultipart(
    @Nullable Spool spool, Object content, @Nullable String tokenField, @Nullable Exception failure)
    implements RequestBody {

  static RequestBody read(
      HttpServletRequest request, Limits limits, String boundary, @Nullable Exception failure)
      throws IOException, ServletException {
    PartScanner scanner = new PartScanner(boundary);
    long declared = request.getContentLengthLong();
    try {
      Spool spool = RequestBody.spool(request, limits, scanner);
      // A container that refuses a small upload for its size may have read all of it, too.
      if (spool.size() == 0 && declared > 0 && (failure == null || !isAboutSize(failure))) {
        throw RequestBody.usedUp();
      }
      if (failure == null
          || (declared < 0 ? scanner.beganAtBoundary() : spool.size() >= declared)) {
        return new UnparsedMultipart(spool, scanner.digest(), scanner.token(), failure);
      }
      spool.close();
    } catch (IOException e) {
      // A container may shut its stream when it refuses the parts.
      if (failure == null) {
        throw e;
      }
    }
    return new UnparsedMultipart(null, List.of(declared, scanner.digest()), null, failure);
  }

  /** The Servlet API has no type for this failure, so frameworks too go by its words. */
  private static boolean isAboutSize(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure.toString().matches("(?is).*(size|exceed|too (large|many)|max).*")
        || (cause != null && isAboutSize(cause));
  }

  @Override
  public InputStream open() throws IOException {
    if (spool == null) {
      throw new IOException("The multipart body was refused or broke off part-way", failure);
    }
    return spool.open();
  }

  @Override
  public @Nullable String token() {
    if (spool == null) {
      throw new RefusedException(Problem.TOO_LARGE);
    }
    return tokenField;
  }

  @Override
  public void checkParts() throws IOException, ServletException {
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure instanceof ServletException e) {
      throw e;
    } else if (failure instanceof RuntimeException e) {
      throw e;
    }
  }

  @Override
  public void close() {
    if (spool != null) {
      spool.close();
    }
  }
}
