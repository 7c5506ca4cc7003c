package io.github.repeatguard.jdbc;

/** What the builder and the URL say about the table. */
record TableOptions(TableName name, boolean create, boolean lossAccepted) {
  static final TableOptions DEFAULT = new TableOptions(TableName.DEFAULT, true, false);

  TableOptions withName(TableName name) {
    return new TableOptions(name, create, lossAccepted);
  }

  TableOptions withCreate(boolean create) {
    return new TableOptions(name, create, lossAccepted);
  }

  TableOptions withLossAccepted(boolean lossAccepted) {
    return new TableOptions(name, create, lossAccepted);
  }
}
