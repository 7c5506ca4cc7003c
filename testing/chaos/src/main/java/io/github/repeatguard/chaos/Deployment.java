package io.github.repeatguard.chaos;

import java.util.List;

/** A store's running processes, and the ways to break them. */
interface Deployment extends AutoCloseable {
  String url();

  List<Fault> faults();

  @Override
  void close();
}
