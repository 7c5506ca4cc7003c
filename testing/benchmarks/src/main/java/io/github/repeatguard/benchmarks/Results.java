package io.github.repeatguard.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * The file of one run. Each result is appended as a line of JSON, so an interrupted run keeps what
 * it has. One JVM writes at a time.
 */
record Results(Path file) {
  private static final JsonMapper JSON = new JsonMapper();
  private static final String SUFFIX = ".jsonl";
  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("'run-'yyyyMMdd-HHmmss-", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** A line of the file: a row, or a note in Markdown. */
  record Entry(@Nullable Row row, @Nullable String note) {}

  /** Starts a file whose name no other run has, so that runs can be copied into one folder. */
  static Results startIn(Path folder) throws IOException {
    Files.createDirectories(folder);
    return new Results(Files.createTempFile(folder, NAME.format(Instant.now()), SUFFIX));
  }

  static List<Results> allIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(f -> f.toString().endsWith(SUFFIX)).sorted().map(Results::new).toList();
    }
  }

  void save(Row row) throws IOException {
    Progress.say(
        "  %s%s: %s%s",
        row.subject(),
        row.load().isEmpty() ? "" : ", " + row.load(),
        row.columns(),
        row.verdict() == Row.Verdict.NO_TARGET ? "" : " " + row.verdict());
    append(new Entry(row, null));
  }

  void note(String markdown) {
    Progress.say("%s", markdown);
    try {
      append(new Entry(null, markdown));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A line that cannot be read becomes a note, and the others still count. */
  List<Entry> read() throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      try {
        entries.add(JSON.readValue(line, Entry.class));
      } catch (JacksonException e) {
        entries.add(new Entry(null, "**Line " + (entries.size() + 1) + " is unreadable.**"));
      }
    }
    return entries;
  }

  private void append(Entry entry) throws IOException {
    Files.writeString(file, JSON.writeValueAsString(entry) + "\n", StandardOpenOption.APPEND);
  }
}
