package io.github.repeatguard.spi;

/** The store gave no usable answer. A write that ended this way may or may not have applied. */
public class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message must show no password. */
  public StoreException(String message) {
    super(message);
  }

  /** Creates an exception whose message and cause must show no password. */
  public StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
