package io.github.repeatguard.spring.transaction;

/** What a database says of a transaction's writes, just before its commit is sent. */
interface Writes {
  /** The database cannot say. */
  Writes UNKNOWN = new Writes() {};

  Writes NONE =
      new Writes() {
        @Override
        public boolean none() {
          return true;
        }
      };

  /** Returns whether the transaction is known to have written nothing. */
  default boolean none() {
    return false;
  }

  /** Returns, after a commit that threw, whether the writes are known to be undone. */
  default boolean wereRolledBack() {
    return false;
  }
}
