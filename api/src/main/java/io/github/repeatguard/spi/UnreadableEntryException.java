package io.github.repeatguard.spi;

/**
 * The store answered that something lies under a key, and it is not an entry that this version can
 * read. The key is taken, so the guard runs nothing, whatever its policy says about outages.
 */
public class UnreadableEntryException extends StoreException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message must show no password. */
  public UnreadableEntryException(String message) {
    super(message);
  }
}
