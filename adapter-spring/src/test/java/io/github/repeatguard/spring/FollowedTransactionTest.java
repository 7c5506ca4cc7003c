package io.github.repeatguard.spring;

/** Keys that only follow the transaction, as on a store that is not its database. */
class FollowedTransactionTest extends TransactionTest {
  FollowedTransactionTest() {
    joined = false;
  }
}
